// What the card says when it has no item: why, and where there is more to do.

import { appAddress, el, quiet } from "../dom.js";
import { languageName, t, titleOf } from "../words.js";
import { button } from "./widgets.js";

export function emptyQueue(card) {
  const { queue, shutOut } = card;
  if (shutOut) return el("div", { class: "empty" }, el("h2", {}, t("You cannot label here any more.")), quiet(el("bdi", {}, shutOut)));
  if (queue.isLoading) return el("p", { class: "empty quiet" }, t("Fetching the next items…"));
  return el("div", { class: "empty" }, queue.wanted.practice ? endOfPractice(card) : endOfQueue(card));
}

function endOfPractice(card) {
  return [
    el("h2", {}, t("There is nothing more to practise on.")),
    quiet(t("Practice takes items in your languages that others have finished labelling.")),
    button(t("Start labelling"), null, () => card.togglePractice()),
  ];
}

function endOfQueue(card) {
  const { queue, setup, criterion } = card;
  const { size, done } = queue.counts;
  const { own_skips: skips, withheld, waiting } = queue.lease;
  const skipped = skips + queue.passedOver.size;
  const forOthers = size - done - skipped;
  const again = () => card.open(criterion.name, queue.wanted.language, { skipped: !setup.disputes });
  const goTo = ({ criterion: name, languages, count }) =>
    button(el("span", {}, el("bdi", {}, titleOf(name)), " · ", el("bdi", {}, languages.map((tag) => languageName(tag)).join(" · ")), " ", el("bdi", {}, `(${count})`)), null, () => card.goTo(name), { class: "waiting" });
  const finished = setup.disputes ? t("No dispute is waiting for you.") : t("This queue is done.");
  const heading = size === done && (size > 0 || setup.disputes) ? finished : t("Nothing more is waiting for you.");
  return [
    el("h2", {}, waiting.length ? t("More is waiting for you:") : heading),
    waiting.map(goTo),
    size === 0 && !setup.disputes && !waiting.length && quiet(t("Nothing is queued in your languages.")),
    forOthers > 0 && !waiting.some((each) => each.criterion === criterion.name) && quiet(t("Left for other reviewers, or open in their browsers: {count}.", { count: forOthers })),
    withheld > 0 && quiet(t("Items in another language, or whose verdict you have seen: {count}.", { count: withheld })),
    skipped > 0 && button(el("span", {}, t("Go back to what you skipped ({count})", { count: skipped })), null, again),
    setup.leads && el("a", { href: appAddress(`decision?${new URLSearchParams(setup.signedIn ? {} : { reviewer: setup.reviewer })}`) }, t("See the agreement")),
  ];
}
