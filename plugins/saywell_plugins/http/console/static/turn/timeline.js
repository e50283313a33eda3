// Model and tool calls on one time axis. Each row opens to what went in and what came out.

import { h } from "../ui/dom.js";
import * as format from "../ui/format.js";
import { code, disclosure, facts, note, unseen } from "../ui/parts.js";
import { routeName, statusBadge } from "../words.js";

export function timeline(report) {
  const steps = [...report.calls.map(modelStep), ...report.tools.map(toolStep)];
  if (!steps.length) return note("No model or tool was called.");
  steps.sort((a, b) => a.started - b.started);
  const span = Math.max(report.duration, ...steps.map((step) => step.started + step.duration));
  return h(
    "ol.card.timeline",
    steps.map((step) => h("li", row(step, span))),
  );
}

const modelStep = (call) => ({
  ...call,
  kind: call.route === "react" ? "writer" : "judge",
  title: routeName(call.route),
  subject: call.model ?? call.provider,
  details: () => [
    ["Route", code(call.route)],
    ["Provider", call.provider],
    [
      "Tokens",
      `${format.number(call.usage.input_tokens)} in, ${format.number(call.usage.output_tokens)} out`,
    ],
    ["Cost", format.cost(call.cost)],
  ],
});

const toolStep = (run) => ({
  ...run,
  kind: "tool",
  title: "Tool",
  subject: run.name,
  details: () => [
    ["Arguments", h("pre", format.value(run.arguments))],
    ["Result", run.data !== null && h("pre", format.value(run.data))],
  ],
});

function row(step, span) {
  const wentWell = ["completed", "succeeded"].includes(step.status);
  const bar = h(`span.bar.${step.kind}`, { "--from": step.started / span, "--length": step.duration / span });
  const summary = h(
    "summary",
    h(
      "span.step",
      h("strong", step.title),
      " ",
      code(step.subject),
      " ",
      !wentWell && statusBadge(step.status),
    ),
    h("span.track", bar),
    h("span.numeric", unseen("took "), format.duration(step.duration)),
  );
  return disclosure(summary, () =>
    facts([
      ["Started", `${format.duration(step.started)} into the turn`],
      ...step.details(),
      ["Error", step.error],
    ]),
  );
}
