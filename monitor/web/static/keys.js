// Keyboard shortcuts. Every page works without them.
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
