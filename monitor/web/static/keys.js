// Shortcuts and small conveniences. Every page works without them.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function moveAmongRows(step) {
  const rows = all("[data-row]");
  const at = rows.findIndex((row) => (row.closest("tr") ?? row).contains(document.activeElement));
  rows[Math.max(0, Math.min(rows.length - 1, at + step))]?.focus();
}

// A number rates the scale in focus, or else the first unrated one, and moves on to the next.
function rate(form, point) {
  const scales = all("fieldset", form);
  const scale =
    scales.find((each) => each.contains(document.activeElement)) ??
    scales.find((each) => !each.querySelector(":checked"));
  const choice = scale?.querySelector(`[value="${point}"]`);
  if (!choice) return;
  choice.checked = true;
  const next = scales[scales.indexOf(scale) + 1];
  (next?.querySelector(":checked") ?? next?.querySelector("input") ?? choice).focus();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) {
    target.form?.querySelector("button.primary")?.click();
    return;
  }
  const typing = target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const isOnTick = target.matches("[type=checkbox]") && key === "Enter" && target.closest("table");
  if (isOnTick) {
    event.preventDefault(); // which would press the form's first button
    target.closest("tr").querySelector("[data-row]")?.click();
    return;
  }
  const bound = all("[data-key]").find((each) => each.dataset.key === key);
  const rating = document.querySelector("[data-rating]");
  if (bound) bound.matches("input") ? bound.focus() : bound.click();
  else if (key === "j" || key === "k") moveAmongRows(key === "j" ? 1 : -1);
  else if (key === "x") target.closest("tr")?.querySelector("[type=checkbox]")?.click();
  else if (rating && /^\d$/.test(key)) rate(rating, Number(key) || 10);
  else return;
  event.preventDefault();
});

// Typed text that is not saved: leaving the page asks first.
const hasUnsavedText = (form) =>
  "unsaved" in form.dataset || all("textarea", form).some((box) => box.value !== box.defaultValue);

const REPEAT_MS = 2000; // a download leaves the page as it is, so a form must work again
let sent = null;

document.addEventListener("submit", (event) => {
  const { target: form, submitter, timeStamp } = event;
  const discards = submitter && "discards" in submitter.dataset && hasUnsavedText(form);
  const question = discards ? "Discard what you have typed?" : form.dataset.confirm;
  const isRepeat = sent?.submitter === submitter && timeStamp - sent.timeStamp < REPEAT_MS;
  if (isRepeat || (question && !confirm(question))) event.preventDefault();
  else sent = { form, submitter, timeStamp };
});
document.addEventListener("input", () => (sent = null));
window.addEventListener("pageshow", () => (sent = null));
window.addEventListener("beforeunload", (event) => {
  if (all("form").some((form) => form !== sent?.form && hasUnsavedText(form))) event.preventDefault();
});

// Fills a field, and then offers to put back what was typed there.
for (const button of all("[data-fill]")) {
  const field = document.getElementById(button.dataset.fill);
  const label = button.textContent;
  let typed = "";
  button.hidden = false;
  button.addEventListener("click", () => {
    const before = field.value;
    field.value = typed || button.value;
    if (typed) button.value = before;
    typed = typed || before === field.value ? "" : before;
    button.textContent = typed ? "Put back what you had typed" : label;
    field.focus();
  });
}

const bulk = document.getElementById("chosen");
if (bulk) {
  const boxes = all("[form=chosen]");
  const everything = document.querySelector("[data-all]");
  const update = (event) => {
    if (event.target === everything) for (const box of boxes) box.checked = everything.checked;
    const count = boxes.filter((box) => box.checked).length;
    everything.checked = count === boxes.length;
    everything.indeterminate = count > 0 && count < boxes.length;
    bulk.querySelector("output").value = count ? `${count} selected` : "";
    for (const button of all("button[name]", bulk)) button.disabled = !count;
  };
  document.addEventListener("change", update);
  window.addEventListener("pageshow", update);
}
