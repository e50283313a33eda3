// Small pieces that every view shares.

import { h } from "./dom.js";

/** `tone` is good, bad, warn, accent or plain. The label carries the meaning, never the colour alone. */
export const badge = (label, tone = "plain") => h(`span.badge.${tone}`, label);

export const button = (label, onclick, style = "plain") =>
  h(`button.${style}`, { type: "button", onclick }, label);

export const code = (text) => h("code", text);

/** Text written by a person or a model, which keeps its line breaks and its own direction. */
export const wording = (...text) => h("p.wording", { dir: "auto" }, text);

/** A template, with its placeholders picked out. */
export const template = (text) =>
  wording(
    text
      .split(/(\{\{[^{}]*\}\}|\{%[^{}]*%\})/)
      .map((piece, index) => (index % 2 ? h("code.placeholder", piece) : piece)),
  );

export const note = (...text) => h("p.note", text);

export const unseen = (text) => h("span.unseen", text);

export const labelled = (label, control) => h("label.labelled", h("span", label), control);

/** A choice among agents. `first` is an option to go before them. */
export function agentChoice(agents, onchange, first) {
  const options = agents.map(({ id, name }) => h("option", { value: id }, name));
  return h("select", { onchange }, first, options);
}

export const section = (title, ...content) => h("section.section", h("h3", title), content);

/** Pairs of a term and its value. A pair with no value is left out. */
export function facts(pairs, style = "facts") {
  const known = pairs.filter(([, value]) => value);
  return h(
    `dl.${style}`,
    known.map(([term, value]) => h("div", h("dt", term), h("dd", value))),
  );
}

/** `columns` maps each heading to the function that makes its cell, or to `numeric` of one. */
export function table(label, rows, columns) {
  const cell = (tag, make, ...content) => h(make.isNumeric ? `${tag}.numeric` : tag, ...content);
  const headings = Object.entries(columns).map(([heading, make]) =>
    cell("th", make, { scope: "col" }, heading),
  );
  const line = (row) =>
    h(
      "tr",
      Object.values(columns).map((make) => cell("td", make, make(row))),
    );
  return h(
    "div.card.scrolls",
    { role: "group", "aria-label": label, tabindex: 0 },
    h("table", h("thead", h("tr", headings)), h("tbody", rows.map(line))),
  );
}

export const numeric = (make) => Object.assign(make, { isNumeric: true });

/** A row that opens. What is inside is made only then, since prompts and tool results can be large. */
export function disclosure(summary, content) {
  const details = h("details", summary);
  details.addEventListener("toggle", () => details.append(h("div.opened", content())), { once: true });
  return details;
}
