// Everything that the writer proposed, and what the checks made of it.

import { h } from "../ui/dom.js";
import { capitalized, list } from "../ui/format.js";
import { badge, code, note, wording } from "../ui/parts.js";
import { reviewerName } from "../words.js";
import { marked } from "./marks.js";

export function drafts(report) {
  // A bare tool call that passed is already on the timeline.
  const worthShowing = report.drafts.filter((draft) => draft.text.trim() || draft.violations.length);
  if (!worthShowing.length) return note("The writer produced no text.");
  const rules = new Map(report.rules.map((rule) => [rule.id, rule.content]));
  return h(
    "ol.stack",
    worthShowing.map((draft, index) => card(draft, index + 1, rules)),
  );
}

function card({ text, tool_calls, reviewers, findings, violations, corrected_reasoning }, number, rules) {
  const isRejected = violations.length > 0;
  return h(
    `li.card.draft.${isRejected ? "rejected" : "passed"}`,
    h(
      "header",
      h("h4", `Draft ${number}`),
      isRejected ? badge("Rejected", "bad") : badge("Passed", "good"),
      reviewers.length > 0 && h("span.aside", `Checked by ${list(reviewers.map(reviewerName))}`),
    ),
    text.trim() &&
      wording(
        marked(
          text,
          violations.map((violation) => violation.quote),
        ),
      ),
    text.includes("[[say:") && note("Code puts approved text in the place of ", code("[[say:…]]"), "."),
    tool_calls.map((call) => note("Proposed call: ", code(`${call.name} ${call.arguments}`))),
    isRejected &&
      h(
        "ol.violations",
        violations.map((violation, index) => breach(violation, index + 1, rules)),
      ),
    findings.length > 0 &&
      note("Suspected in code: ", findings.map(({ rule, quote }) => `“${quote}” (${rule})`).join(", ")),
    corrected_reasoning && note(h("strong", "Correction: "), corrected_reasoning),
  );
}

const breach = ({ kind, rule, quote }, number, rules) =>
  h(
    "li",
    h("span.number", number),
    h("p", h("strong", `${capitalized(kind)}: `), rules.get(rule) ?? rule, quote && [" ", h("q", quote)]),
  );

/** The approved texts that code, not the model, put in the reply. */
export const insertions = (report) =>
  h(
    "ul.card.rows",
    report.inserted.map(({ text, id, version, approved_by }) =>
      h(
        "li",
        wording(text),
        h(
          "p.meta",
          id ? [code(id), h("span", "Version ", code(version))] : h("span", "Not from the catalogue"),
          approved_by && h("span", `Approved by ${approved_by}`),
        ),
      ),
    ),
  );
