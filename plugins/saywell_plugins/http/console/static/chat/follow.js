// Reading a session as it grows. Each request starts at the offset after the last event taken, so
// none is lost or taken twice, whatever happens to the connection.

import * as api from "../api.js";

const WAIT = 25; // Seconds. Proxies tend to cut a silent connection after 30 or more.
const FIRST_PAUSE = 500;
const LONGEST_PAUSE = 5000;

/**
 * `onEvents(events, { isNews })` hears each batch, and `onConnection(error)` whether it could be read.
 * It goes on until `signal` is aborted, or there is an error that waiting will not cure.
 */
export async function follow(session, { signal, onEvents, onConnection }) {
  let from = 0;
  let isNews = false;
  let failures = 0;
  while (!signal.aborted) {
    const wait = isNews && !failures ? WAIT : 0;
    let events;
    try {
      events = await api.events(session, { from, wait, signal });
    } catch (error) {
      if (!signal.aborted) onConnection(error);
      if (!error.mayPass) return;
      await sleep(Math.min(FIRST_PAUSE * 2 ** failures++, LONGEST_PAUSE));
      continue;
    }
    if (signal.aborted) return;
    failures = 0;
    onConnection(null);
    onEvents(events, { isNews });
    if (events.length) from = events.at(-1).offset + 1;
    else if (wait)
      await sleep(FIRST_PAUSE); // A server that is closing cuts every wait short.
    else isNews = true;
  }
}

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
