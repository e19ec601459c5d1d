// Sending a form to its operation, and the small controls around forms.

import { toast } from "./drawing.js";
import { explain, go, show, showCounts } from "./navigation.js";
import { ask } from "./session.js";

function argumentsOf(form) {
  const given = {};
  for (const field of form.querySelectorAll("[name]")) {
    if (field.type === "checkbox") {
      if (field.checked) given[field.name] = true;
    } else if (field.value && field.value !== field.dataset.was) {
      const lines = field.value.split("\n").map((line) => line.trim());
      given[field.name] = "lines" in field.dataset ? lines.filter(Boolean) : field.value;
    }
  }
  return given;
}

function summaryOf(result, text) {
  if (result.feedback) return "Sent back with your feedback.";
  return (result.job && result.notes[0]) || text.split("\n")[0];
}

async function send(form) {
  const from = location.href;
  const body = JSON.stringify(argumentsOf(form));
  const reply = await ask(`/run/${form.dataset.operation}${location.search}`, { method: "POST", body });
  const { error, text, result } = reply.status === 413 ? { error: "That is over 1 MB." } : await reply.json();
  const complaint = form.querySelector("[role=alert]");
  if (error && complaint) {
    Object.assign(complaint, { textContent: error, hidden: false });
    return;
  }
  if (error && (!reply.ok || "says" in form.dataset)) toast(error, "bad");
  else if ("says" in form.dataset) toast(summaryOf(result, text));
  if (complaint) {
    form.closest("dialog")?.close();
    document.activeElement.blur();
    form.reset();
    complaint.hidden = true;
  }
  const then = !error && location.href === from && form.dataset.then?.replace("{id}", result.id);
  await (then ? go(then, { replace: true }) : show());
  showCounts();
}

addEventListener("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.matches("[data-filters]")) return document.activeElement.blur();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  await send(form).catch(explain);
  form.ariaBusy = null;
});

// The second half of a double click would land on the next item.
addEventListener("click", (event) => event.detail > 1 && event.target.closest("[data-then] button") && event.preventDefault());

addEventListener("close", ({ target }) => target.querySelector("form")?.reset(), { capture: true });

addEventListener("click", async ({ target }) => {
  const { opens, closes, copies } = target.closest("button")?.dataset ?? {};
  if (opens) document.getElementById(opens).showModal();
  if (closes === "") target.closest("dialog").close();
  if (copies) {
    await navigator.clipboard.writeText(copies);
    toast("Copied");
  }
});

addEventListener("change", ({ target }) => {
  const shown = target.form?.querySelector("[data-command]");
  const switches = shown && [...target.form.querySelectorAll(":checked")].map((each) => `--${each.name}`);
  if (shown) shown.textContent = [shown.dataset.command, ...switches].join(" ");
});
