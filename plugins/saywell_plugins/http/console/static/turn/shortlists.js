// What each reader was shown, and why it was not shown the rest.

import * as api from "../api.js";
import { h } from "../ui/dom.js";
import { results, searchBox } from "../ui/finding.js";
import { count } from "../ui/format.js";
import { badge, code, disclosure, note, section, template, unseen } from "../ui/parts.js";
import { fateSentence, precedence } from "../words.js";

const READERS = {
  writer: { title: "Writer's shortlist", rankedAgainst: "the customer's message" },
  reviewer: { title: "Reviewer's shortlist", rankedAgainst: "the draft" },
};

export function shortlists(report) {
  const columns = Object.keys(READERS).map((reader) => column(report, reader));
  return [
    searchBox("Find any response, to see why it was or was not shown", (q) =>
      columns.forEach((each) => each.search(q)),
    ),
    h(
      "div.columns",
      columns.map((each) => each.element),
    ),
  ];
}

function column(report, reader) {
  const lists = report.shortlists.filter((list) => list.reader === reader);
  const last = lists.pop();
  if (!last)
    return {
      element: section(READERS[reader].title, note(`No list was drawn up for the ${reader}.`)),
      search() {},
    };

  // Fates come nearest first, so those that are not on the list start after those that are.
  const onTheList = last.shown.filter((example) => example.id).length;
  async function find({ q, offset, limit }) {
    const skipped = q ? 0 : onTheList;
    const { items, total } = await api.fates(report.turn_id, { reader, q, offset: offset + skipped, limit });
    return { items, total: total - skipped };
  }

  const others = results({ noun: "response", limit: 10, find, entry: fate });
  const shown = h(
    "div.stack",
    note(howChosen(last)),
    examples(last),
    lists.length > 0 && h("div.card.rows", lists.map(earlier)),
    h("h4", "Not shown"),
  );
  function search(q) {
    shown.hidden = q !== "";
    others.search(q);
  }
  search("");
  return { element: section(READERS[reader].title, shown, others.element), search };
}

const howChosen = ({ reader, ranked, limit }) =>
  ranked
    ? `Up to ${limit}, ranked against ${READERS[reader].rankedAgainst}.`
    : `The first ${limit}, unranked at this effort.`;

const examples = ({ shown }) =>
  shown.length ? h("ol.card.rows", shown.map(example)) : note("None was eligible.");

const earlier = (list, index) =>
  disclosure(
    h("summary", `Earlier list ${index + 1}`, h("span.aside", count(list.shown.length, "response"))),
    () => examples(list),
  );

const example = ({ id, text, tier, score }, index) =>
  h(
    "li",
    template(text),
    h(
      "p.meta",
      h("strong", `#${index + 1}`),
      id && code(id),
      precedence(tier) && badge(precedence(tier), "accent"),
      meter(score),
    ),
  );

const fate = (fate) =>
  h(
    "li",
    template(fate.template),
    h(fate.status === "shown" ? "p.reason.good" : "p.reason.warn", fateSentence(fate)),
    h("p.meta", code(fate.response_id), meter(fate.score)),
  );

function meter(score) {
  if (score === null) return false;
  const bar = h("span.bar", { "--length": Math.min(Math.max(score, 0), 1) });
  return h("span.score.aside", h("span.meter", bar), h("span.numeric", unseen("score "), score.toFixed(2)));
}
