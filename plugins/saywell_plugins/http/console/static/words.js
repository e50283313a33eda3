// The server's codes in plain words. One that is not known here is shown as it came.

import { list } from "./ui/format.js";
import { badge } from "./ui/parts.js";

const STATUSES = {
  delivered: ["Delivered", "good"],
  gave_up: ["Gave up", "warn"],
  handed_off: ["Left to staff", "plain"],
  failed: ["Failed", "bad"],
  completed: ["Completed", "good"],
  discarded: ["Discarded", "plain"],
  succeeded: ["Succeeded", "good"],
  unknown: ["Outcome unknown", "warn"],
  repeated: ["Not run again", "plain"],
  refused: ["Refused", "warn"],
};

/** For the outcome of a turn, or the status of a call. */
export const statusBadge = (status) => badge(...(STATUSES[status] ?? [status]));

const ROUTES = {
  react: "Write",
  "matching.rank": "Match rules",
  "review.message": "Review draft",
  "review.tools": "Review tool calls",
  "moderation.customer": "Moderate message",
  "moderation.agent": "Moderate draft",
  compaction: "Summarize history",
};

export const routeName = (route) => ROUTES[route] ?? route;

const REVIEWERS = { exit: "wording guarantees", message: "message review", tools: "tool review" };

export const reviewerName = (name) => REVIEWERS[name] ?? name;

export function ruleSentence({ reason, matched }) {
  const verdict = matched ? "applies" : "does not apply";
  const sentences = {
    matcher: `Its matcher found that it ${verdict}.`,
    model: `The model found that it ${verdict}.`,
    entailed: "It follows from another matched rule.",
    outranked: "It was set aside for a rule with priority.",
    dependency_unmet: "It depends on a rule that did not match.",
    not_judged: "There was no verdict on it.",
    not_discovered: "It was not found relevant to this conversation.",
  };
  return sentences[reason] ?? reason;
}

const TIERS = { supplied: "Supplied by a tool or retriever", rule: "From a matched rule" };

/** Why a response went ahead of others, whatever its score. */
export const precedence = (tier) => TIERS[tier];

const FATES = {
  shown: ({ rank }) => `Shown, in place ${rank}.`,
  outranked: ({ rank, limit }) =>
    rank ? `Ranked ${rank}, and the list holds ${limit}.` : "Less relevant than those on the list.",
  crowded_out: () => "Responses from matched rules or tools took the places first.",
  capped: ({ limit }) => `At this effort the first ${limit} are taken unranked, and it came later.`,
  field_missing: ({ because }) => `It needs ${list(because)}, which this turn did not have.`,
  rule_not_matched: ({ because }) =>
    because.length
      ? `It is only for use with ${list(because)}, which did not match.`
      : "It is only for use with a rule, and has none.",
  governed: ({ because }) => `It belongs to ${list(because)}, and no model was there to follow rules.`,
  expired: () => "It had expired.",
  not_yet_valid: () => "It was not yet in force.",
  other_locale: () => "It was not the wording for this customer's locale.",
  already_said: () => "It is said once in a session, and had been.",
  not_exact: () => "This agent sends only exact wording, and it is an example.",
  unrenderable: () => "Its template could not be rendered with this turn's fields.",
  not_asked: ({ reader }) => `No list was drawn up for the ${reader}.`,
  out_of_scope: () => "It was not in the agent's catalogue at the time.",
};

export const fateSentence = (fate) => FATES[fate.status]?.(fate) ?? fate.status;
