// <form data-tool="NAME"> calls that tool with the form's fields as its arguments. Then:
//   data-into="ID"   shows the new record's results in that element;
//   data-open        goes to the new record's page;
//   data-done="TEXT" says that, and brings the page up to date.
// data-confirm asks first, and a button with data-stop cancels the call.
import { toolCall } from "./arguments.js";
import { on, toast } from "./dom.js";
import { refresh } from "./live.js";
import { callTool, getText } from "./server.js";

async function finish(form, reply) {
  const record = `/records/${encodeURIComponent(reply.experiment_id)}`;
  if ("open" in form.dataset) return location.assign(record);
  if (form.dataset.into) {
    const target = document.getElementById(form.dataset.into);
    target.innerHTML = await getText(`${record}/results`);
    if (target.getBoundingClientRect().top > innerHeight - 200) target.firstElementChild.scrollIntoView({ block: "center", behavior: "smooth" });
  }
  for (const field of form.querySelectorAll("[data-if-changed]")) field.defaultValue = field.value;
  if (form.dataset.done) toast(form.dataset.done);
  await refresh();
}

const calls = new WeakMap();

on("submit", "form[data-tool]", async (form, event) => {
  event.preventDefault();
  if (calls.has(form) || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const call = new AbortController();
  const problem = form.querySelector("[role=alert]");
  const setBusy = (busy) => {
    form.ariaBusy = busy ? "true" : null;
    event.submitter?.classList.toggle("working", busy);
    document.getElementById(form.dataset.into)?.classList.toggle("outdated", busy);
  };
  calls.set(form, call);
  problem?.replaceChildren();
  setBusy(true);
  try {
    await finish(form, await callTool(...toolCall(form), call.signal));
  } catch (error) {
    if (call.signal.aborted) toast("Stopped.");
    else if (problem) problem.textContent = error.message;
    else toast(error.message);
  } finally {
    calls.delete(form);
    setBusy(false);
  }
});

// Results stay while the form is changed, dimmed to say that they are of the run before.
on("input", "form[data-into] [name]", ({ form }) => {
  document.getElementById(form.dataset.into).classList.add("outdated");
  form.querySelector("[role=alert]").replaceChildren();
});
on("click", "[data-stop]", (button) => calls.get(button.form)?.abort());
