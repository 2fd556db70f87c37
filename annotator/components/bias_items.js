// The items behind a finding. They show verdicts, so each few must be asked for.

import { el, nameFormWithChoice, quiet } from "./dom.js";
import { itemBeside, opinionBlock, verdictBlock } from "./ratings.js";

const PAGE = 5;
const COST = "These show the judge's verdicts, which could sway you. So any label that you give these items afterwards cannot earn the judge trust. Items that already have a label come first.";

function callTitle({ said, reversed }, { item, calls }) {
  if (calls.length === 1) return said.judge;
  if (item.answer_b !== null) return `Judge, with ${said.other_order ? "B" : "A"} shown first`;
  return calls.some((each) => each.reversed) ? `Judge, passages ${reversed ? "reversed" : "as given"}` : "Judge";
}

function shownItem(shown) {
  const { item, finding, label, calls } = shown;
  return itemBeside(item, label?.marks ?? [], calls.flatMap(({ said }) => said.marks), [
    el("p", { class: "seen" }, finding),
    label ? opinionBlock(label, item) : quiet("Nobody has labelled it."),
    calls.map((call) => verdictBlock({ ...call.said, judge: callTitle(call, shown) }, item)),
  ]);
}

export function checkItems(data, ask) {
  const { detail, shown, longestName } = data;
  const items = shown?.items ?? [];
  const next = Math.min(PAGE, (shown?.total ?? detail.listed) - items.length);
  const words = shown ? `Show ${next} more` : `Show ${next} item${next === 1 ? "" : "s"}`;
  const button = el("button", { "data-focus": "items", onclick: () => ask(items.length + next) }, words);
  return [
    el("h2", {}, `The items behind it: ${detail.total.toLocaleString("en")}`),
    quiet(COST),
    shown?.disputed > 0 && quiet(`Not shown until someone rules on them, on the Disputes page: ${shown.disputed}.`),
    items.map(shownItem),
    next > 0 && (longestName ? nameFormWithChoice(data) : el("p", {}, button)),
    next === 0 && detail.total > detail.listed && quiet(`The report lists only the first ${detail.listed}.`),
  ];
}
