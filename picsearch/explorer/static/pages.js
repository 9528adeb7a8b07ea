// Fetching pages, and showing them without leaving this one.

export const main = document.querySelector("main");
export const query = document.querySelector("#query");

/** The page at an address, which may tell of an error, or null if there is no answer. */
export async function load(address, options) {
  try {
    return new DOMParser().parseFromString(await (await fetch(address, options)).text(), "text/html");
  } catch {
    return null;
  }
}

/** Put another page's content in place of this one's. The scroll position stays. */
export function show(page) {
  const focused = document.activeElement.id;
  document.title = page.title;
  main.replaceChildren(...page.querySelector("main").childNodes);
  document.getElementById(focused)?.focus({ preventScroll: true });
}

/** A path with a form's fields. */
export function addressOf(form, path = "/") {
  return `${path}?${new URLSearchParams(new FormData(form))}`;
}
