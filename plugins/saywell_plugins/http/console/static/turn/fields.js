import { capitalized, value } from "../ui/format.js";
import { code, note, table, wording } from "../ui/parts.js";
import { empty } from "../ui/states.js";

export function fields(report) {
  const disputed =
    report.shortlists.findLast((list) => list.reader === "writer")?.circumstances.disputed ?? [];
  return [
    report.fields.length
      ? table("Fields", report.fields, {
          Field: (field) => code(field.name),
          Value: (field) => wording(value(field.value)),
          Source: (field) => (field.source === "std" ? "Built in" : capitalized(field.source)),
        })
      : empty(
          "No fields",
          "Values that tools, retrievers and field providers give to templates appear here.",
        ),
    disputed.map((name) =>
      note(code(name), " was left out, because this turn's tool calls gave it different values."),
    ),
  ];
}
