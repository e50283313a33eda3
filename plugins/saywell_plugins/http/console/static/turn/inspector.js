// One turn, laid open.

import * as api from "../api.js";
import { h } from "../ui/dom.js";
import * as format from "../ui/format.js";
import { code, facts, section } from "../ui/parts.js";
import { empty, slot } from "../ui/states.js";
import { tabs } from "../ui/tabs.js";
import { statusBadge } from "../words.js";
import { cost } from "./cost.js";
import { drafts, insertions } from "./drafts.js";
import { fields } from "./fields.js";
import { prompts } from "./prompts.js";
import { rules } from "./rules.js";
import { shortlists } from "./shortlists.js";
import { timeline } from "./timeline.js";

export function inspector() {
  const { element, load } = slot();
  const choice = { onSelect: (label) => (choice.selected = label) }; // The same tab stays open from turn to turn.
  let shown = null;

  function show(turn) {
    if (turn === shown) return;
    shown = turn;
    load(async () => (turn ? laidOpen(await api.report(turn), choice) : noTurn()));
  }

  return { element, show };
}

const noTurn = () =>
  empty(
    "No turn yet",
    "Each reply is laid open here: the calls behind it, the rules and approved wording in play, and any draft that was rejected.",
  );

function laidOpen(report, choice) {
  const tab = (label, view) => ({ label, content: () => view(report) });
  const views = [
    tab("Overview", overview),
    tab("Rules", rules),
    tab("Responses", shortlists),
    tab("Fields", fields),
    tab("Prompts", prompts),
    tab("Cost", cost),
  ];
  return [heading(report), tabs("Parts of the turn", views, choice)];
}

function heading(report) {
  const figures = [
    ["Time", format.duration(report.duration)],
    ["Rules matched", format.number(report.rules.filter((rule) => rule.matched).length)],
    ["Drafts rejected", format.number(report.drafts.filter((draft) => draft.violations.length).length)],
    ["Effort", format.capitalized(report.effort)],
    ["Tokens", format.number(report.usage.input_tokens + report.usage.output_tokens)],
    ["Cost", format.cost(report.cost)],
  ];
  return h(
    "header.turn-heading",
    h("h2", { dir: "auto" }, report.question || "A turn with no new message"),
    h(
      "p.meta",
      statusBadge(report.outcome),
      h("time", { datetime: report.started_at }, format.moment(report.started_at)),
      h("span", "Turn ", code(report.turn_id)),
      h("span", "Catalogue ", code(report.catalogue_version)),
    ),
    facts(figures, "figures"),
  );
}

const overview = (report) => [
  report.error && h("p.notice.bad", report.error),
  report.warnings.map((warning) => h("p.notice.warn", warning)),
  section("Timeline", timeline(report)),
  section("Drafts", drafts(report)),
  report.inserted.length > 0 && section("Inserted word for word", insertions(report)),
];
