// Following links and filters without loading the page again.

import { draw, drawLocked, fillSlots, toast } from "./drawing.js";
import { fragment, Locked } from "./session.js";

const main = document.querySelector("main");
let latest = 0;

export const isBusy = () => main.ariaBusy === "true";

export async function show({ unasked = false } = {}) {
  if (unasked && isBusy()) return;
  const turn = ++latest;
  if (!unasked) main.ariaBusy = "true";
  try {
    const view = (await fragment(`/view${location.pathname}${location.search}`)).querySelector(".view");
    if (turn !== latest) return;
    // The address names the item on show, so that an update cannot put another in its place.
    if (view.dataset.address) history.replaceState(null, "", view.dataset.address);
    document.title = `${view.dataset.title} · Waypost`;
    for (const link of document.querySelectorAll(".side [data-section]")) {
      link.ariaCurrent = link.dataset.section === view.dataset.section ? "page" : null;
    }
    draw(view, { unasked });
  } catch (error) {
    if (!unasked || error instanceof Locked) explain(error);
  } finally {
    if (turn === latest) main.ariaBusy = "false";
  }
}

export async function showCounts() {
  try {
    fillSlots(await fragment("/counts"));
  } catch {} // the view's own request says what is wrong
}

export function go(address, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  return show();
}

export function explain(error) {
  if (error instanceof Locked) drawLocked();
  else if (error instanceof TypeError) toast("The dashboard has stopped. Run waypost ui again.", "bad");
  else throw error;
}

addEventListener("popstate", () => show());

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='/']");
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href"), { replace: link.matches(".list .row") });
});

let typing;

addEventListener("input", ({ target }) => {
  if (!target.form?.matches("[data-filters]")) return;
  const path = location.pathname;
  const query = new URLSearchParams([...new FormData(target.form)].filter(([, value]) => value));
  clearTimeout(typing);
  typing = setTimeout(() => location.pathname === path && go(`${path}?${query}`, { replace: true }), 120);
});
