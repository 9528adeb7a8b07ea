// A mark is made in place, so the page stays where it is.

import { load, main, show } from "./pages.js";

main.addEventListener("submit", async (event) => {
  if (!event.target.matches(".mark")) return;
  event.preventDefault();
  const page = await load(event.target.action, { method: "POST" });
  if (!page?.querySelector(".outcome")) return event.target.submit(); // the browser then shows what went wrong
  show(page);
  main.querySelector(".outcome button").focus({ preventScroll: true });
});

// A page that Back brings out of the browser's memory may be from before a mark.
addEventListener("pageshow", ({ persisted }) => persisted && main.querySelector(".marking") && location.reload());
