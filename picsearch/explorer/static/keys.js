// A slash goes to the search box. On a picture, the arrows move, and plus and minus ask for more and less like it.

import { query } from "./pages.js";

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input:not([type=checkbox]), select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const card = event.target.closest(".grid > .card");
  const vote = card?.querySelector(`.votes [data-key="${CSS.escape(event.key)}"]`);
  const next = event.key === "/" ? query : card && neighbour(card, event.key)?.querySelector(".frame");
  if (!vote && !next) return;
  event.preventDefault();
  vote?.click();
  next?.focus();
  if (next === query) query.select();
});

/** A divider breaks the rows, so up and down go by position. */
function neighbour(card, key) {
  const cards = [...card.parentElement.querySelectorAll(".card")];
  const place = cards.indexOf(card);
  const column = (other) => other.offsetLeft === card.offsetLeft;
  if (key === "ArrowDown") return cards.slice(place + 1).find(column);
  if (key === "ArrowUp") return cards.slice(0, place).findLast(column);
  return cards[place + { ArrowLeft: -1, ArrowRight: 1 }[key]];
}
