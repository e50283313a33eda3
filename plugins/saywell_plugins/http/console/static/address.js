// Where the operator is, kept after the `#` so that Back, reloading and links all work.

/** `{ page, agent, session, turn }`, each only if it is there. */
export const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const to = (place) => `#${new URLSearchParams(place)}`;

export function go(place) {
  location.hash = to(place);
}
