// A pane is a form, or a part of one, with data-preview="URL". It posts its program and the
// form's inputs there as they are typed; nothing is recorded. Each <template data-for="NAME">
// in the answer fills the pane's data-slot="NAME".
import { previewArguments } from "./arguments.js";
import { create, on } from "./dom.js";
import { getText } from "./server.js";

const typingPause = 200;
const pending = new WeakMap();
const slider = (pane) => pane.querySelector("[data-stepper] input");
const atEnd = (range) => range.value === range.max;

function showStep(pane, { steps, step, position, line }) {
  const range = slider(pane);
  range.max = steps;
  range.value = step;
  for (const op of pane.querySelectorAll(".op[data-step]")) {
    op.classList.toggle("ahead", !atEnd(range) && Number(op.dataset.step) > position);
    op.classList.toggle("current", !atEnd(range) && Number(op.dataset.step) === position);
  }
  const diagram = pane.querySelector(".diagram");
  const current = diagram?.querySelector(".current");
  if (current) diagram.scrollLeft += current.getBoundingClientRect().left - diagram.getBoundingClientRect().left - diagram.clientWidth / 2;
  pane.querySelector("code-editor").point(atEnd(range) ? 0 : line);
}

function show(pane, html) {
  const answer = document.createElement("template");
  answer.innerHTML = html;
  const sent = new Map([...answer.content.querySelectorAll("[data-for]")].map((part) => [part.dataset.for, part]));
  for (const slot of pane.querySelectorAll("[data-slot]")) {
    const part = sent.get(slot.dataset.slot);
    // While the text is invalid, the pictures of its last valid form stay, dimmed.
    slot.classList.toggle("outdated", !part);
    if (part) slot.replaceChildren(part.content);
  }
  const facts = JSON.parse(answer.content.querySelector("[data-facts]")?.dataset.facts ?? "{}");
  pane.querySelector("code-editor")?.mark(facts.diagnostics ?? []);
  if (slider(pane) && sent.has("state")) showStep(pane, facts);
}

// clicked names a drawn operation whose step is wanted, in place of the slider's.
async function update(pane, clicked) {
  const call = new AbortController();
  pending.get(pane)?.call?.abort();
  pending.set(pane, { ...pending.get(pane), call });
  const range = slider(pane);
  const circuit = pane.querySelector("code-editor textarea").value;
  const body = { ...previewArguments(pane.closest("form")), circuit, ...(range && !atEnd(range) && { step: range.valueAsNumber }), ...clicked };
  try {
    show(pane, await getText(pane.dataset.preview, { body, signal: call.signal }));
  } catch (error) {
    if (call.signal.aborted) return;
    for (const slot of pane.querySelectorAll("[data-slot]:not([data-slot=problems])")) slot.classList.add("outdated");
    pane.querySelector("[data-slot=problems]").replaceChildren(create("p", "body", error.message));
  }
}

function updateSoon(pane, changed) {
  const range = slider(pane);
  const stepping = changed === range;
  if (range && !stepping) range.value = range.max;
  clearTimeout(pending.get(pane)?.timer);
  pending.set(pane, { ...pending.get(pane), timer: setTimeout(update, stepping ? 15 : typingPause, pane) });
}

on("click", "[data-step-by]", ({ form, dataset }) => {
  slider(form).value = slider(form).valueAsNumber + Number(dataset.stepBy);
  update(form);
});

// Only the lab knows which step a gate is, since a run skips and repeats some.
on("click", "form:has([data-stepper]) .op[data-step]", (op) => {
  update(op.closest("form"), { position: Number(op.dataset.step), part: Number(op.dataset.part) });
});

// A lazy pane waits to be typed in, since a lesson has too many to do at once.
for (const pane of document.querySelectorAll("[data-preview]")) {
  if (!("lazy" in pane.dataset)) update(pane);
  pane.closest("form").addEventListener("input", (event) => updateSoon(pane, event.target));
  document.addEventListener("reconnected", () => pending.has(pane) && update(pane));
}
