// <form data-tool="NAME"> calls that tool with the form's fields as its arguments. Then:
//   data-into="ID"   shows the new record's results in that element, or data-result="URL",
//                    in which {NAME} stands for a field of the reply;
//   data-open        goes to the new record's page;
//   data-done="TEXT" says that.
// The page is then brought up to date. data-confirm asks first. With data-background
// the run goes on when the page is left, and a button with data-stop cancels it.
// data-post="URL" takes the place of data-tool, for what no tool does. The form fires
// "calling" before its call, and "replied" with the reply.
import { addFiles, toolCall } from "./arguments.js";
import { on, toast } from "./dom.js";
import { refresh } from "./live.js";
import { callText, outdateResult, showResult } from "./results.js";
import { callTool, post, reportTo } from "./server.js";

const forms = "form[data-tool], form[data-post]";

async function submit(form) {
  const [tool, args] = toolCall(form);
  const call = callText(form);
  if ("background" in form.dataset) args.background = true;
  if (form.dataset.into) outdateResult(form);
  form.dispatchEvent(new Event("calling", { bubbles: true }));
  await addFiles(form, args);
  const reply = await (tool ? callTool(tool, args) : post(form.dataset.post, args));
  const withReply = (url) => url.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(reply[name]));
  if (form.closest("[data-live]") && !form.querySelector("[data-edits]")) form.reset(); // typed text holds up its region
  form.dispatchEvent(new CustomEvent("replied", { bubbles: true, detail: reply }));
  if ("open" in form.dataset) return location.assign(withReply("/records/{experiment_id}"));
  if (form.dataset.into) await showResult(form, withReply(form.dataset.result ?? "/records/{experiment_id}/results"), call);
  if (form.dataset.done) toast(form.dataset.done);
}

on("submit", forms, async (form, event) => {
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  const setBusy = (busy) => {
    form.ariaBusy = busy ? "true" : null;
    event.submitter?.classList.toggle("working", busy);
  };
  form.querySelector("[role=alert]")?.replaceChildren();
  setBusy(true);
  await submit(form).catch((error) => reportTo(form, error));
  setBusy(false);
  await refresh();
});

// A call can be answered between the two clicks of a double click.
on("click", `:is(${forms}) button:not([type=button])`, (_, event) => event.detail > 1 && event.preventDefault());

on("input", forms, (form, event) => event.target.name && form.querySelector("[role=alert]")?.replaceChildren());
