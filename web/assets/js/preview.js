// <form data-preview="URL"> posts its arguments there as they are typed; nothing is
// recorded. Each <template data-for="NAME"> in the answer fills the form's data-slot="NAME".
import { previewArguments } from "./arguments.js";
import { create, on } from "./dom.js";
import { getText } from "./server.js";

const typingPause = 200;
const pending = new WeakMap();
const slider = (form) => form.querySelector("[data-stepper] input");
const atEnd = (range) => range.value === range.max;

function showStep(form, { steps, step, position, line }) {
  const range = slider(form);
  range.max = steps;
  range.value = step;
  for (const op of form.querySelectorAll(".op[data-step]")) {
    op.classList.toggle("ahead", !atEnd(range) && Number(op.dataset.step) > position);
    op.classList.toggle("current", !atEnd(range) && Number(op.dataset.step) === position);
  }
  const diagram = form.querySelector(".diagram");
  const current = diagram?.querySelector(".current");
  if (current) diagram.scrollLeft += current.getBoundingClientRect().left - diagram.getBoundingClientRect().left - diagram.clientWidth / 2;
  form.querySelector("code-editor").point(atEnd(range) ? 0 : line);
}

function show(form, html) {
  const answer = document.createElement("template");
  answer.innerHTML = html;
  const sent = new Map([...answer.content.querySelectorAll("[data-for]")].map((part) => [part.dataset.for, part]));
  for (const slot of form.querySelectorAll("[data-slot]")) {
    const part = sent.get(slot.dataset.slot);
    // While the text is invalid, the pictures of its last valid form stay, dimmed.
    slot.classList.toggle("outdated", !part);
    if (part) slot.replaceChildren(part.content);
  }
  const facts = JSON.parse(answer.content.querySelector("[data-facts]")?.dataset.facts ?? "{}");
  form.querySelector("code-editor")?.mark(facts.diagnostics ?? []);
  if (slider(form) && sent.has("state")) showStep(form, facts);
}

// clicked names a drawn operation whose step is wanted, in place of the slider's.
async function update(form, clicked) {
  const call = new AbortController();
  pending.get(form)?.call?.abort();
  pending.set(form, { ...pending.get(form), call });
  const range = slider(form);
  const body = { ...previewArguments(form), ...(range && !atEnd(range) && { step: range.valueAsNumber }), ...clicked };
  try {
    show(form, await getText(form.dataset.preview, { body, signal: call.signal }));
  } catch (error) {
    if (call.signal.aborted) return;
    for (const slot of form.querySelectorAll("[data-slot]:not([data-slot=problems])")) slot.classList.add("outdated");
    form.querySelector("[data-slot=problems]").replaceChildren(create("p", "body", error.message));
  }
}

on("input", "form[data-preview]", (form, event) => {
  const range = slider(form);
  const stepping = event.target === range;
  if (range && !stepping) range.value = range.max;
  clearTimeout(pending.get(form)?.timer);
  pending.set(form, { ...pending.get(form), timer: setTimeout(update, stepping ? 15 : typingPause, form) });
});

on("click", "[data-step-by]", ({ form, dataset }) => {
  slider(form).value = slider(form).valueAsNumber + Number(dataset.stepBy);
  update(form);
});

// Only the lab knows which step a gate is, since a run skips and repeats some.
on("click", "form:has([data-stepper]) .op[data-step]", (op) => {
  update(op.closest("form"), { position: Number(op.dataset.step), part: Number(op.dataset.part) });
});

// An exercise is previewed once it is typed in; a lesson has too many to do at once.
for (const form of document.querySelectorAll("form[data-preview]")) {
  if (!("lazy" in form.dataset)) update(form);
  document.addEventListener("reconnected", () => pending.has(form) && update(form));
}
