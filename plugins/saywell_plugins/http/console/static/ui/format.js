const NUMBER = new Intl.NumberFormat("en");
const COST = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 3,
  maximumFractionDigits: 2,
  roundingPriority: "morePrecision",
});
const LIST = new Intl.ListFormat("en-GB");
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const number = NUMBER.format;
export const list = (items) => LIST.format(items);
export const clock = (iso) => CLOCK.format(new Date(iso));
export const moment = (iso) => MOMENT.format(new Date(iso));
export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Prices are configured in any currency, so a cost has no sign. */
export const cost = (amount) => (amount === null ? "No price set" : COST.format(amount));

export function duration(seconds) {
  if (seconds < 0.001) return "<1 ms";
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(2)} s`;
}

export const value = (data) => (typeof data === "string" ? data : JSON.stringify(data, null, 2));
