import { h } from "../ui/dom.js";
import { results } from "../ui/finding.js";
import { badge, code, section, wording } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { ruleSentence } from "../words.js";

export function rules(report) {
  if (!report.rules.length) return empty("No rules", "The agent had no policies or observations.");
  const groups = Object.groupBy(report.rules, ({ matched, shown }) =>
    matched ? "matched" : shown ? "shown" : "other",
  );
  return [
    group("Matched", groups.matched),
    groups.shown && group("Also shown to the writer", groups.shown),
    groups.other && group("Neither shown nor matched", groups.other),
  ];
}

function group(title, fates = []) {
  const find = ({ offset, limit }) => ({ items: fates.slice(offset, offset + limit), total: fates.length });
  const list = results({ noun: "rule", limit: 30, find, entry });
  list.search("");
  return section(title, list.element);
}

const entry = ({ id, content, shown, matched, reason }) =>
  h(
    "li",
    wording(content),
    h(
      "p.meta",
      code(id),
      matched && shown && badge("Shown to the writer"),
      h("span", ruleSentence({ reason, matched })),
    ),
  );
