// The operator key. It lives in this tab's session storage, and is sent only as a bearer token.

const NAME = "saywell-operator-key";

export const get = () => sessionStorage.getItem(NAME);
export const set = (key) => sessionStorage.setItem(NAME, key);
export const forget = () => sessionStorage.removeItem(NAME);

export const fitsInHeader = (key) => /^[!-~]+$/.test(key ?? "");

/** Move the key out of `#key=…`, so that the address is safe to show, bookmark and share. */
export function takeFromAddress() {
  // A plus sign in a key is a plus sign, not a space.
  const place = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"));
  if (!place.has("key")) return false;
  set(place.get("key"));
  place.delete("key");
  history.replaceState(null, "", location.pathname + (place.size ? `#${place}` : ""));
  return true;
}
