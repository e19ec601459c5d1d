// The keyboard. A control names its own keys in data-key, so a key does only what a click could.

import { toast } from "./drawing.js";
import { go, isBusy } from "./navigation.js";

const STEPS = { j: 1, k: -1 };
const TURNS = { "]": 1, "[": -1 };

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) return target.form?.requestSubmit();
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (target.matches("input:not([type=checkbox], [type=radio]), textarea, select")) {
    if (key === "Escape") target.blur();
    if (target.type === "search" && (key === "ArrowDown" || key === "ArrowUp")) step(key === "ArrowUp" ? -1 : 1);
    else if (key !== "Escape") return;
  } else if (key in STEPS) step(STEPS[key]);
  else if (key in TURNS) turn(TURNS[key]);
  else if (!press(event)) return;
  event.preventDefault();
});

function press({ key, repeat, shiftKey }) {
  const spelt = shiftKey ? key : key.toLowerCase(); // Caps Lock must not pass a gate
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key.split(" ").includes(spelt));
  // A key that is held down, or pressed before the next item is drawn, would decide something unread.
  const isTooSoon = control?.matches("main button:not([data-zoom])") && (repeat || isBusy() || document.querySelector("form[data-then][aria-busy]"));
  if (control?.matches(":disabled")) toast(control.closest("[title]")?.title ?? "Read it afresh first.");
  else if (control?.matches("input")) control.select();
  else if (!isTooSoon) control?.click();
  return Boolean(control);
}

const listed = () => [...document.querySelectorAll("main .list .row")];
let lastPlace = 0;

addEventListener("drawn", () => {
  const at = listed().findIndex((each) => each.ariaCurrent);
  if (at >= 0 || !new URLSearchParams(location.search).has("id")) lastPlace = Math.max(at, 0);
});

async function step(by) {
  const at = listed().findIndex((each) => each.ariaCurrent);
  // When the chosen one has left the list, the next has taken its place.
  const wanted = at >= 0 ? at + by : Math.min(lastPlace + Math.min(by, 0), listed().length - 1);
  const onward = document.querySelector(`main .pager a[href][rel=${by > 0 ? "next" : "prev"}]`);
  if (listed()[wanted]) return choose(listed()[wanted]);
  if (!onward) return;
  await go(onward.getAttribute("href"));
  if (by < 0 && listed().length) choose(listed().at(-1));
}

function choose(row) {
  listed().forEach((each) => (each.ariaCurrent = each === row ? "true" : null));
  go(row.getAttribute("href"), { replace: true });
}

function turn(by) {
  const tabs = [...document.querySelectorAll(".tabs a")];
  tabs.at((tabs.findIndex((each) => each.ariaCurrent) + by) % tabs.length)?.click();
}
