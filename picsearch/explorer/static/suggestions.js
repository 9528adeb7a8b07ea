// The search box's list of completions.

import { addressOf, load, query } from "./pages.js";

const suggestions = document.querySelector("#suggestions");

function offer(options) {
  suggestions.replaceChildren(...options);
  suggestions.hidden = !options.length;
  query.ariaExpanded = options.length > 0;
  query.removeAttribute("aria-activedescendant");
}

function choose(option) {
  query.value = option.dataset.tag;
  query.form.requestSubmit();
}

query.addEventListener("input", async () => {
  const typed = query.value;
  const page = typed.trim() ? await load(addressOf(query.form, "/suggestions")) : null;
  if (typed === query.value && document.activeElement === query) offer([...(page?.querySelectorAll("[role=option]") ?? [])]);
});

query.addEventListener("keydown", (event) => {
  const options = [...suggestions.children];
  if (!options.length || event.isComposing) return;
  const place = options.findIndex((option) => option.ariaSelected === "true");
  if (event.key === "Escape") offer([]);
  else if (event.key === "Enter" && place >= 0) choose(options[place]);
  else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
    const next = options.at(event.key === "ArrowDown" ? (place + 1) % options.length : Math.max(place, 0) - 1);
    for (const option of options) option.ariaSelected = option === next;
    query.setAttribute("aria-activedescendant", next.id);
  } else return;
  event.preventDefault();
});

query.addEventListener("blur", () => offer([]));
suggestions.addEventListener("mousedown", (event) => event.preventDefault()); // or the box would lose the focus
suggestions.addEventListener("click", ({ target }) => target.closest("li") && choose(target.closest("li")));
