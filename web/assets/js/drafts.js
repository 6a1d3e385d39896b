// <form data-draft="KEY"> keeps its fields and its result through a reload and Back.
// With data-resume, a new visit also starts from the tab's latest draft of that key.
// A field with data-shared keeps its value from one such form to the next.
import { on } from "./dom.js";
import { tab, visit } from "./memory.js";

const fieldsOf = (form) => [...form.elements].filter((field) => field.name && !["hidden", "file"].includes(field.type));
const property = (field) => (["checkbox", "radio"].includes(field.type) ? "checked" : "value");
const keyOf = (field) => (field.type === "radio" ? `${field.name}=${field.value}` : field.name);

export function saveDraft(form) {
  if (!form.dataset.draft) return;
  const values = Object.fromEntries(fieldsOf(form).map((field) => [keyOf(field), field[property(field)]]));
  const { shown, shownCall } = form.dataset;
  for (const memory of [visit, tab]) memory.set(form.dataset.draft, { values, shown, shownCall });
  for (const field of form.querySelectorAll("[data-shared]")) tab.set(field.name, field.value);
}

function restoreField(field, value) {
  if (value === undefined || value === field[property(field)]) return;
  if (field.options && ![...field.options].some((option) => option.value === value)) return;
  field[property(field)] = value;
  field.closest("details")?.toggleAttribute("open", true);
}

for (const form of document.querySelectorAll("form[data-draft]")) {
  const own = visit.get(form.dataset.draft);
  const resuming = !own && "resume" in form.dataset;
  const draft = resuming ? tab.get(form.dataset.draft) : own;
  for (const field of fieldsOf(form)) restoreField(field, draft?.values[keyOf(field)]);
  if (draft?.shown) Object.assign(form.dataset, { shown: draft.shown, shownCall: draft.shownCall });
  for (const field of form.querySelectorAll("[data-shared]")) {
    if (resuming) restoreField(field, tab.get(field.name));
    tab.set(field.name, field.value);
  }
}

on("input", "form[data-draft]", saveDraft);
