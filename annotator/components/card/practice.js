// Practice: the reviewer picks a value, and then sees the label that the team settled on. No label is stored.

import { el, quiet } from "../dom.js";
import { t } from "../words.js";
import { criterionValueName } from "./controls_view.js";
import { troubleOf } from "./session.js";

// The second half of a double press must not take the answer away unread.
const READING_MS = 500;
const MOST_DIFFERENCES = 3;

// What Enter does: it checks the value, and the next time goes on.
export async function practise(card) {
  const { task, queue, draft } = card;
  if (task.isChecked) {
    if (performance.now() - card.shownAt > READING_MS) goOn(card);
    return;
  }
  task.isChecked = true;
  try {
    task.feedback = await card.session.ask("check", { attempt: { criterion: card.criterion.name, item: task.item.id, value: card.entered.value } });
  } catch (error) {
    task.isChecked = false;
    card.trouble = troubleOf(error);
    return card.view.drawStatus();
  }
  const { settled, score } = task.feedback;
  card.trouble = null;
  queue.lease.practice = score;
  draft.forget();
  if (settled) task.opinions = [{ ...settled, reviewer: t("Settled label") }];
  if (card.task === task) card.show(task);
}

function goOn(card) {
  if (!card.task.feedback) return;
  card.queue.drop(card.task.item.id);
  card.show(card.queue.take());
  card.sync();
}

export function practiceBanner({ feedback }, card) {
  if (!feedback) return el("p", { class: "banner" }, el("strong", {}, t("Practice.")), " ", t("Pick a value to see the label that your team settled on. Nothing here counts as a label."));
  if (!feedback.settled) return el("p", { class: "banner" }, t("This item's label is no longer settled. Go on to the next one."));
  const values = { yours: criterionValueName(card.criterion, card.entered.value), settled: criterionValueName(card.criterion, feedback.settled.value) };
  const outcome = feedback.is_same ? ["✓ ", t("You agree with the settled label, “{settled}”.", values)] : ["≠ ", t("You said “{yours}”, and the settled label is “{settled}”.", values)];
  const bases = { ruling: t("A lead ruled on it."), agreed: t("Two or more reviewers gave it."), single: t("Only one reviewer gave it, so it may be the one that is wrong.") };
  return el("p", { class: "banner", role: "alert", "data-same": String(feedback.is_same) }, el("strong", {}, outcome), " ", bases[feedback.basis]);
}

export function scoreLine({ queue }) {
  const { done, same } = queue.lease.practice ?? { done: 0, same: 0 };
  return t("Practice: you agree on {same} of {done}", { same, done });
}

export function differenceLines({ queue, criterion }) {
  const line = ([yours, settled, count]) =>
    quiet(t("You said “{yours}” where the settled label is “{settled}”: {count}", { yours: criterionValueName(criterion, yours), settled: criterionValueName(criterion, settled), count }));
  return (queue.lease.practice?.differences ?? []).slice(0, MOST_DIFFERENCES).map(line);
}
