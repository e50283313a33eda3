// Searching and paging. The page holds one page of a list at a time, however long the list is.

import { announce, h } from "./dom.js";
import { count, number } from "./format.js";
import { button, note } from "./parts.js";
import { slot } from "./states.js";

const TYPING_PAUSE = 150;

export function searchBox(label, onSearch) {
  let pause;
  function oninput({ target }) {
    clearTimeout(pause);
    pause = setTimeout(() => onSearch(target.value.trim()), TYPING_PAUSE);
  }
  return h("input", { type: "search", "aria-label": label, placeholder: label, maxlength: 1000, oninput });
}

/** `find({ q, offset, limit })` gives `{ items, total }`, and `entry` makes a list item of each. */
export function results({ noun, limit, find, entry }) {
  const { element, load } = slot();

  const show = (q, offset) =>
    load(async () => {
      const { items, total } = await find({ q, offset, limit });
      if (q && !offset) announce(`Found ${count(total, noun)}.`);
      if (!total) return note(q ? `No ${noun} has all of those words.` : "There are none.");
      return [
        total > limit &&
          note(`${number(offset + 1)}–${number(offset + items.length)} of ${count(total, noun)}`),
        h("ul.card.rows", items.map(entry)),
        pager({
          Previous: offset > 0 && (() => show(q, offset - limit)),
          Next: offset + limit < total && (() => show(q, offset + limit)),
        }),
      ];
    });

  return { element, search: (q) => show(q, 0) };
}

/** `moves` maps each button's label to what it does, or to false if it is not to be there. */
export function pager(moves) {
  const buttons = Object.entries(moves).map(([label, move]) => move && button(label, move));
  return buttons.some(Boolean) && h("div.pager", buttons);
}
