// Keeps forms from losing work. Every page works without it. `all` is from keys.js.
"use strict";

// Typed text that is not saved: leaving the page asks first.
const hasUnsavedText = (form) =>
  "unsaved" in form.dataset ||
  all("textarea, .comment input", form).some((box) => box.value !== box.defaultValue) ||
  all("[type=checkbox]", form).some((box) => box.checked !== box.defaultChecked);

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

// Such a link saves the page's form first, and the server then goes on to the link's end.
for (const link of all("[data-saves]")) {
  link.addEventListener("click", (event) => {
    const button = document.querySelector("button[name=then]");
    if (!hasUnsavedText(button.form)) return;
    event.preventDefault();
    button.value = link.dataset.saves;
    button.click();
  });
}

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

const isViewer = "viewer" in document.body.dataset;
for (const form of isViewer ? all("main form[method=post]:not([action='/sign-in'])") : []) {
  for (const control of form.elements) control.disabled = true;
}

const bulk = document.getElementById("chosen");
if (bulk) {
  const boxes = all("[type=checkbox][form=chosen]");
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
