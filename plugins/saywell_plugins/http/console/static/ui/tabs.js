import { fill, h } from "./dom.js";

/** Tabs that follow the arrow keys. Each has a `label`, and `content` to make its panel. */
export function tabs(label, items, { selected, onSelect } = {}) {
  const panel = h("div.panel", { role: "tabpanel", id: "panel", tabindex: 0 });
  const buttons = items.map((item, index) =>
    h(
      "button",
      {
        type: "button",
        role: "tab",
        id: `tab-${index}`,
        "aria-controls": "panel",
        onclick: () => select(index),
      },
      item.label,
    ),
  );

  function select(chosen) {
    buttons.forEach((tab, index) => {
      tab.ariaSelected = index === chosen;
      tab.tabIndex = index === chosen ? 0 : -1;
    });
    panel.setAttribute("aria-labelledby", buttons[chosen].id);
    fill(panel, items[chosen].content());
    onSelect?.(items[chosen].label);
  }

  function onkeydown(event) {
    const here = buttons.indexOf(event.target);
    const there = { ArrowLeft: here - 1, ArrowRight: (here + 1) % buttons.length, Home: 0, End: -1 }[
      event.key
    ];
    if (there === undefined || event.altKey) return;
    event.preventDefault();
    buttons.at(there).focus();
    buttons.at(there).click();
  }

  select(
    Math.max(
      0,
      items.findIndex((item) => item.label === selected),
    ),
  );
  return [h("div.tabs", { role: "tablist", "aria-label": label, onkeydown }, buttons), panel];
}
