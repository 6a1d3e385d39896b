// Shows a form's result in the element that its data-into names. If the form has
// data-draft, the result is dimmed whenever the form would now make another call.
// The form's data-shown is the result's URL, and data-shown-call the call that made it.
import { toolCall } from "./arguments.js";
import { create, on } from "./dom.js";
import { saveDraft } from "./drafts.js";
import { callTool, getText, isOutage, reportTo } from "./server.js";

const targetOf = (form) => document.getElementById(form.dataset.into);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const callText = (form) => JSON.stringify(toolCall(form));

function markOutdated(form) {
  if ("draft" in form.dataset) targetOf(form).classList.toggle("outdated", form.dataset.shownCall !== callText(form));
}

export function outdateResult(form) {
  form.dataset.shownCall = "";
  saveDraft(form);
  markOutdated(form);
}

// follow reads the result again until its record has finished.
async function follow(form) {
  const target = targetOf(form);
  for (let delay = 30, before; ; delay = Math.min(2 * delay, 500)) {
    try {
      const html = await getText(form.dataset.shown);
      if (html !== before) target.innerHTML = before = html;
      markOutdated(form);
      if (!target.querySelector("[data-unfinished]")) return;
    } catch (error) {
      if (!isOutage(error)) return target.replaceChildren(create("div", "notice idle", error.message));
    }
    await pause(delay);
  }
}

export async function showResult(form, url, call) {
  Object.assign(form.dataset, { shown: url, shownCall: call });
  saveDraft(form);
  await follow(form);
  const target = targetOf(form);
  const { top, bottom } = target.getBoundingClientRect();
  const behavior = matchMedia("(prefers-reduced-motion: reduce)").matches ? "instant" : "smooth";
  if (top > innerHeight - 200 || bottom < 0) target.firstElementChild?.scrollIntoView({ block: "center", behavior });
}

on("input", "form[data-into]", markOutdated);

// A run can be cancelled only once the lab has answered with its record.
on("click", "[data-stop]", async ({ form }) => {
  while (form.ariaBusy && !form.dataset.shownCall) await pause(50);
  const [, id] = form.dataset.shown?.match(/^\/records\/([^/]+)/) ?? [];
  if (form.ariaBusy && id) callTool("cancel_run", { experiment_id: id }).catch((error) => reportTo(form, error));
});

for (const form of document.querySelectorAll("form[data-shown]")) {
  form.ariaBusy = "true";
  follow(form).then(() => (form.ariaBusy = null));
}
