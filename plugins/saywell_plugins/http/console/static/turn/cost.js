import { h } from "../ui/dom.js";
import { cost as money, number } from "../ui/format.js";
import { code, note, numeric, table } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { routeName } from "../words.js";

export function cost(report) {
  if (!report.calls.length) return empty("No tokens", "No model was called in this turn.");
  const tokens = (kind) => numeric((row) => number(row.usage[kind]));
  return [
    table("Tokens and cost", [...report.calls, report], {
      Call: (row) => (row === report ? h("strong", "Total") : routeName(row.route)),
      Model: (row) => row !== report && code(row.model ?? row.provider),
      Input: tokens("input_tokens"),
      Cached: tokens("cached_tokens"),
      "Written to cache": tokens("cache_write_tokens"),
      Output: tokens("output_tokens"),
      Reasoning: tokens("reasoning_tokens"),
      Cost: numeric((row) => money(row.cost)),
    }),
    note(
      "Input includes cached tokens, and output includes reasoning. Costs are in the currency of each model's ",
      code("ModelConfig(price=…)"),
      ", and the total leaves out calls with no price.",
    ),
  ];
}
