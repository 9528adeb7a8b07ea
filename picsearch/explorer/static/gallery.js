// Results as you type, endless scrolling, and Back to the same place.

import { addressOf, load, main, query, show } from "./pages.js";

const PAUSE = 200; // milliseconds after a key
const RETRY = 2000; // and after a page has failed to load

// A history entry keeps the page as it last was, so the browser finds its place in it again.

function remember() {
  history.replaceState({ title: document.title, typed: query.value, content: main.innerHTML }, "");
}

function recall() {
  if (!history.state) return;
  ({ title: document.title, typed: query.value, content: main.innerHTML } = history.state);
  watchEnd();
}

// Endless scrolling

const nearEnd = new IntersectionObserver(
  async (entries) => {
    const next = entries.find((entry) => entry.isIntersecting)?.target;
    if (!next) return;
    nearEnd.disconnect();
    const page = await load(next.href);
    if (!next.isConnected) return;
    if (!page?.querySelector("#more")) return setTimeout(watchEnd, RETRY);
    main.querySelector("#pictures").append(...page.querySelectorAll("#pictures > li"));
    main.querySelector("#more").replaceWith(page.querySelector("#more"));
    watchEnd();
    remember();
  },
  { rootMargin: "600px" },
);

function watchEnd() {
  nearEnd.disconnect();
  const next = main.querySelector("#more [rel=next]");
  if (next) nearEnd.observe(next);
}

// Forms that apply at once. All that is typed in one go makes one history entry.

let waiting, loading;
let typing = false;

function stop() {
  clearTimeout(waiting);
  loading?.abort();
}

async function turnTo(form) {
  stop();
  loading = new AbortController();
  const address = addressOf(form);
  const page = await load(address, { signal: loading.signal });
  if (!page?.querySelector("main")) return;
  history[typing ? "replaceState" : "pushState"](null, "", address);
  typing = document.activeElement === query;
  show(page);
  scrollTo(0, 0);
  watchEnd();
  remember();
}

if (location.pathname === "/") {
  const returned = performance.getEntriesByType("navigation")[0].type === "back_forward";
  if (returned && history.state) recall();
  else remember();
  watchEnd();

  addEventListener("popstate", () => {
    stop();
    typing = false;
    recall();
  });
  addEventListener("hashchange", remember);
  addEventListener("beforeunload", stop);
  query.addEventListener("blur", () => (typing = false));
  query.addEventListener("input", () => {
    stop();
    waiting = setTimeout(turnTo, PAUSE, query.form);
  });
  // A date changes with each digit, so it waits for its button.
  main.addEventListener("change", ({ target }) => target.type !== "date" && turnTo(target.form));
}
