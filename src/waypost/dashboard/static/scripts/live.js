// Keeping the view up to date, and saying whether that is working.

import { isBusy, show, showCounts } from "./navigation.js";
import { token } from "./session.js";

const connection = document.querySelector("#connection");
let stream;
let updating = false;
let isBehind = false;

export function listen() {
  stream?.close();
  // A browser allows few connections to one address, so a hidden tab gives its own up.
  if (document.hidden || !token()) return;
  stream = new EventSource(`/events?${new URLSearchParams({ token: token() })}`);
  stream.onopen = () => report("Live", "good");
  stream.onerror = () => report("Not connected", "bad");
  stream.onmessage = update;
}

function report(text, tone) {
  connection.textContent = text;
  connection.className = tone;
}

// One at a time, and with a rest as long as the work, so that a busy agent cannot keep the server busy too.
async function update() {
  isBehind = true;
  if (updating) return;
  updating = true;
  while (isBehind) {
    isBehind = isBusy(); // what is on its way may be from before the change
    const began = performance.now();
    if (document.querySelector(".view[data-live]")) await show({ unasked: true });
    await showCounts();
    await new Promise((resolve) => setTimeout(resolve, Math.min(performance.now() - began + 50, 2_000)));
  }
  updating = false;
}

document.addEventListener("visibilitychange", listen);

// After a restart, another tab has brought the new token.
addEventListener("storage", async ({ key }) => {
  if (key !== "token") return;
  await show({ unasked: true });
  listen();
});
