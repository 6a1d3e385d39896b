// A lesson's examples and exercises.
import { create, on } from "./dom.js";
import { tab } from "./memory.js";

// Examples are highlighted, and can be tried out.
for (const code of document.querySelectorAll("pre > .language-qasm")) {
  const link = create("a", "button compact", "Open in the workbench");
  const header = /^\s*(OPENQASM|include)\b/m.test(code.textContent) ? "" : 'OPENQASM 3.0;\ninclude "stdgates.inc";\n\n';
  link.href = `/workbench?${new URLSearchParams({ source: header + code.textContent })}`;
  code.parentNode.replaceWith(create("div", "example", create("code-view", "", create("pre", "", code.textContent)), link));
}

// The starter's comment marks where the answer goes. It is selected whenever the
// caret comes to its line, so that typing replaces it and does not join it.
const gap = "// Your code here";
const answers = ".exercise textarea";

function selectGap(area, fromAnywhere) {
  const start = area.value.indexOf(`${gap}\n`);
  const end = start + gap.length;
  if (start >= 0 && (fromAnywhere || (area.selectionStart >= start && area.selectionEnd <= end))) area.setSelectionRange(start, end);
}

on("focusin", answers, (area) => area.selectionEnd === 0 && selectGap(area, true));
on("click", answers, (area) => selectGap(area));
on("beforeinput", answers, (area, event) => event.inputType.startsWith("insert") && selectGap(area));
on("compositionstart", answers, (area) => selectGap(area));

// Answers that were typed before a name was given go with the name.
on("submit", "#whose form:has(input[name=learner])", ({ elements }) => {
  for (const form of document.querySelectorAll("form.exercise")) {
    const values = tab.get(form.dataset.draft)?.values;
    if (values) tab.set(`exercise ${form.elements.exercise_id.value} ${elements.learner.value.trim()}`, { values });
  }
});
