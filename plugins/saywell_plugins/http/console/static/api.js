// Every request that the console makes.

import * as key from "./key.js";

const ROOT = new URL("..", import.meta.url); // The API is beside /console/, under whatever prefix.
const PATIENCE = 15; // Seconds for an answer, on top of any wait that was asked for.

class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.mayPass = status === undefined || status === 429 || status >= 500;
  }
}

export const agents = () => request("GET", ["agents"]);
export const catalogue = (agent, part, query) => request("GET", ["agents", agent, part], { query });

export const sessions = (query) => request("GET", ["sessions"], { query });
export const session = (id, signal) => request("GET", ["sessions", id], { signal });
export const createSession = (body) => request("POST", ["sessions"], { body });
export const setMode = (id, mode) => request("PATCH", ["sessions", id], { body: { mode } });

export const events = (id, { from, wait, signal }) =>
  request("GET", ["sessions", id, "events"], {
    query: { min_offset: from, wait_for_data: wait, fragments: true },
    wait,
    signal,
  });

export const post = (id, message, idempotencyKey) =>
  request("POST", ["sessions", id, "events"], {
    body: { ...message, stream: true },
    headers: { "Idempotency-Key": idempotencyKey },
  });

export const report = (turn) => request("GET", ["turns", turn]);
export const fates = (turn, query) => request("GET", ["turns", turn, "fates"], { query });

async function request(method, path, { query = {}, body, headers, wait = 0, signal } = {}) {
  const url = new URL(path.map(encodeURIComponent).join("/"), ROOT);
  url.search = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined));
  const deadline = AbortSignal.timeout((wait + PATIENCE) * 1000);
  const sentKey = key.get();
  if (!key.fitsInHeader(sentKey)) throw refused(sentKey);

  const response = await fetch(url, {
    method,
    headers: { ...headers, Authorization: `Bearer ${sentKey}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.any(signal ? [signal, deadline] : [deadline]),
  }).catch(() => {
    throw new ApiError("The server cannot be reached.");
  });
  if (response.status === 401 || response.status === 403) throw refused(sentKey);

  const answer = await response
    .text()
    .then(parse)
    .catch(() => undefined);
  if (response.ok && answer) return answer;
  if (response.ok) throw new ApiError("The server's answer was cut short.");
  throw new ApiError(
    answer?.detail ?? `The server answered with status ${response.status}.`,
    response.status,
  );
}

// A long account number in a tool's result would be rounded, and the record shown wrongly.
const parse = (text) =>
  JSON.parse(text, (_, value, context) => {
    const isTooLong = Number.isInteger(value) && !Number.isSafeInteger(value);
    return isTooLong && context ? JSON.rawJSON(context.source) : value;
  });

function refused(sentKey) {
  if (sentKey && sentKey === key.get()) dispatchEvent(new Event("keyrefused"));
  return new ApiError("The server did not accept the key.", 401);
}
