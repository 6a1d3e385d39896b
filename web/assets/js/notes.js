// A record's notes and tags. A field's defaultValue is the stored text that was
// edited, which lets the lab keep what someone else has saved since. Unsaved
// text stays in this browser until it is saved or discarded.
import { on, toast } from "./dom.js";
import { refresh } from "./live.js";
import { browser } from "./memory.js";

const selector = "form[data-tool=history_annotate]";
const fieldsOf = (form) => [...form.querySelectorAll("[data-edits]")];
const keyOf = (form) => `notes ${form.elements.experiment_id.value}`;

function keepUnsaved(form) {
  const changed = fieldsOf(form).filter((field) => field.value !== field.defaultValue);
  form.classList.toggle("unsaved", changed.length > 0);
  browser.set(keyOf(form), changed.length ? changed.map(({ name, value, defaultValue }) => ({ name, value, defaultValue })) : undefined);
}

let sent = [];

on("input", selector, keepUnsaved);
on("calling", selector, (form) => (sent = fieldsOf(form).map((field) => field.value)));
on("replied", selector, (form, { detail }) => {
  fieldsOf(form).forEach((field, i) => Object.assign(field, { value: field.value, defaultValue: sent[i] }));
  keepUnsaved(form);
  toast(detail.merged ? "Someone else changed the notes meanwhile. Both texts are saved." : "Saved.");
});
on("click", `${selector} [data-discard]`, ({ form }) => {
  form.reset();
  keepUnsaved(form);
  refresh();
});

for (const form of document.querySelectorAll(selector)) {
  for (const { name, ...texts } of browser.get(keyOf(form)) ?? []) Object.assign(form.elements[name] ?? {}, texts);
  keepUnsaved(form);
}
