// Keyboard shortcuts. The dialog #shortcuts lists them.
import { on } from "./dom.js";

const showShortcuts = () => document.getElementById("shortcuts").showModal();

function search() {
  const box = document.getElementById("search");
  if (box) box.select();
  else location.assign("/history#search");
}

function moveInList(by) {
  const links = [...document.querySelectorAll(".records .what > a")];
  const now = links.findIndex((link) => link.closest("tr").contains(document.activeElement));
  links[now < 0 ? 0 : now + by]?.focus();
}

const actions = {
  "?": showShortcuts,
  "/": search,
  j: () => moveInList(1),
  k: () => moveInList(-1),
  x: () => document.activeElement.closest("tr")?.querySelector("[type=checkbox]")?.click(),
};

let previous;

addEventListener("keydown", (event) => {
  const form = event.target.closest("form[data-tool]");
  if (form && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    form.requestSubmit(form.querySelector("button:not([type=button])"));
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("textarea, select, input:not([type=checkbox])")) return;
  const page = previous === "g" && [...document.querySelectorAll("[data-key]")].find((link) => link.dataset.key === event.key);
  const action = page ? () => page.click() : actions[event.key];
  previous = event.key;
  if (!action) return;
  event.preventDefault();
  action();
});

on("click", "#show-shortcuts", showShortcuts);
