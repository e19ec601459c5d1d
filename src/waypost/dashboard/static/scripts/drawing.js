// Putting a view on the page, and disturbing as little of what is there as possible.

const main = document.querySelector("main");
const asSent = new WeakMap();
let seenAtGate;
const regionsOf = (view) => [...view.querySelectorAll("[data-region]")];
const outline = (view) => [view.dataset.view, ...regionsOf(view).map((region) => region.dataset.region)].join();
const isInUse = (region) => region.querySelector("dialog[open], input:focus, select:focus, textarea:focus");

// `unasked` is an update that the user did not cause, which must not take away what they are reading or typing.
export function draw(view, { unasked = false } = {}) {
  const old = main.querySelector(".view");
  const focused = main.contains(document.activeElement) && document.activeElement;
  if (old && outline(old) === outline(view)) {
    const fresh = regionsOf(view);
    regionsOf(old).forEach((region, at) => update(region, fresh[at], unasked));
  } else if (!(unasked && hasADraft())) {
    regionsOf(view).forEach((region) => asSent.set(region, region.outerHTML));
    main.replaceChildren(view);
    reveal(view);
  }
  if (focused && !focused.isConnected) successorOf(focused)?.focus({ preventScroll: true });
  guardGate(unasked);
  dispatchEvent(new Event("drawn"));
}

function hasADraft() {
  const fields = [...main.querySelectorAll("[data-operation] :is(input, textarea)")];
  return main.querySelector("dialog[open]") || fields.some((field) => field.type !== "checkbox" && field.value !== field.defaultValue);
}

function successorOf(control) {
  if (control.matches(".row")) return main.querySelector(".row[aria-current]");
  const name = (each) => each.ariaLabel ?? each.textContent;
  return [...main.querySelectorAll(control.localName)].find((each) => name(each) === name(control));
}

function update(region, fresh, unasked) {
  if (asSent.get(region) === fresh.outerHTML) return;
  if (isInUse(region)) return asSent.delete(region);
  if (unasked && isBeingRead(region, fresh)) return;
  const isAboutAnother = region.dataset.of !== fresh.dataset.of;
  const listTop = region.querySelector(".list")?.scrollTop;
  const opened = [...region.querySelectorAll("details")].map((each) => each.open);
  asSent.set(region, fresh.outerHTML);
  Object.assign(region.dataset, fresh.dataset);
  region.hidden = fresh.hidden;
  region.replaceChildren(...fresh.childNodes);
  region.querySelector(".list")?.scrollTo(0, listTop);
  if (isAboutAnother) region.scrollTo(0, 0);
  else region.querySelectorAll("details").forEach((each, at) => (each.open = opened[at] ?? each.open));
  if (!unasked) reveal(region);
}

function isBeingRead(region, fresh) {
  if ("fingerprint" in region.dataset) return region.dataset.fingerprint === fresh.dataset.fingerprint;
  return getSelection().type === "Range" && getSelection().containsNode(region, true);
}

// A gate that changed by itself cannot be approved until the user has said that they saw that.
function guardGate(unasked) {
  const region = main.querySelector("[data-fingerprint]");
  const shown = region?.dataset.fingerprint;
  seenAtGate = shown || unasked ? seenAtGate || shown : "";
  if (!shown) return;
  region.querySelector("[data-outdated]").hidden = shown === seenAtGate;
  region.querySelector("[data-key=A]").disabled = shown !== seenAtGate;
}

addEventListener("click", ({ target }) => {
  if (target.matches("[data-outdated] a")) seenAtGate = "";
});

function reveal(part) {
  part.querySelector(".routes .route")?.scrollIntoView({ block: "nearest", inline: "center" });
  part.querySelector(".row[aria-current]")?.scrollIntoView({ block: "nearest" });
  part.querySelector(".line.marked")?.scrollIntoView({ block: "center" });
}

export function drawLocked() {
  if (hasADraft()) return toast("Open the address that waypost ui printed in another tab, and then send this again.", "bad");
  main.replaceChildren(document.querySelector("#locked").content.cloneNode(true));
}

export function fillSlots(parts) {
  for (const part of parts.querySelectorAll("[data-slot]")) {
    document.querySelector(`.side [data-slot="${part.dataset.slot}"]`).replaceChildren(...part.childNodes);
  }
}

let hiding;

export function toast(text, tone = "") {
  const box = document.querySelector("#toast");
  box.textContent = text;
  box.className = tone;
  box.togglePopover(true);
  clearTimeout(hiding);
  hiding = setTimeout(() => box.togglePopover(false), tone ? 10_000 : 3_000);
}
