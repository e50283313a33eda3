import { h } from "../ui/dom.js";
import { unseen } from "../ui/parts.js";

/** A text with each quote marked, and numbered from 1 where it ends. Quotes may overlap. */
export function marked(text, quotes) {
  const places = quotes.flatMap((quote, index) =>
    placesOf(quote, text).map((place) => ({ ...place, number: index + 1 })),
  );
  const cuts = [...new Set([0, ...places.flatMap(({ start, end }) => [start, end]), text.length])].sort(
    (a, b) => a - b,
  );
  return cuts.slice(1).map((end, index) => {
    const piece = text.slice(cuts[index], end);
    const over = places.filter((place) => place.start < end && end <= place.end);
    const numbers = over.filter((place) => place.end === end).map((place) => place.number);
    return [
      over.length ? h("mark", piece) : piece,
      numbers.map((number) => h("sup.number", unseen(" violation "), number)),
    ];
  });
}

// A reviewer's quote often differs from the draft in case or spacing.
function placesOf(quote, text) {
  if (!quote.trim()) return [];
  const pattern = quote
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/\s+/g, "\\s+");
  return [...text.matchAll(new RegExp(pattern, "giu"))].map(({ index, 0: found }) => ({
    start: index,
    end: index + found.length,
  }));
}
