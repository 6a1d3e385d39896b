// The ticked records of <form data-selection>, in the order of ticking. They stay
// ticked when they leave the page, and from one page of the history to the next.
import { on } from "./dom.js";
import { tab, visit } from "./memory.js";

const form = document.querySelector("form[data-selection]");
const maxCompared = 12;
const boxes = () => [...form.querySelectorAll("[name=id]")];
const fromSameList = document.referrer.split("?")[0] === location.origin + location.pathname;
const ticked = new Set(visit.get("ticked") ?? (fromSameList ? tab.get("ticked") : []));

// A button with data-needs="N" works once that many are ticked.
function show() {
  for (const box of boxes()) box.checked = ticked.has(box.value);
  const here = boxes().filter((box) => box.checked).length;
  const elsewhere = ticked.size > here ? `, ${ticked.size - here} not on this page` : "";
  form.querySelector("[data-ticked]").textContent = ticked.size ? `${ticked.size} selected${elsewhere}` : "Select records to compare or export";
  form.querySelector("[data-tick-all]").checked = here > 0 && here === boxes().length;
  form.querySelector("[data-first]").hidden = ticked.size <= maxCompared;
  for (const button of form.querySelectorAll("[data-needs]")) button.disabled = ticked.size < button.dataset.needs;
  for (const memory of [visit, tab]) memory.set("ticked", [...ticked]);
}

function tick(ids, checked) {
  for (const id of ids) ticked[checked ? "add" : "delete"](id);
  show();
}

if (form) {
  on("change", "[data-selection] [name=id]", (box) => tick([box.value], box.checked));
  on("change", "[data-tick-all]", (all) => tick(boxes().map((box) => box.value), all.checked));
  on("click", "[data-untick]", () => tick([...ticked], false));
  on("refreshed", "[data-selection]", show);
  addEventListener("pageshow", show);
  form.addEventListener("formdata", ({ formData }) => {
    formData.delete("id");
    for (const id of [...ticked].slice(0, formData.has("format") ? Infinity : maxCompared)) formData.append("id", id);
  });
  show();
}
