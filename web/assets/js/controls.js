// Small behaviours of ordinary controls.
import { on, toast } from "./dom.js";
import { getText } from "./server.js";

on("click", "[data-copy]", async (button) => {
  const source = document.getElementById(button.dataset.copy);
  try {
    await navigator.clipboard.writeText(source.textContent);
    toast("Copied.");
  } catch {
    // Browsers keep the clipboard from pages served over plain HTTP by another machine.
    getSelection().selectAllChildren(source);
    toast("Selected: copy it with the keyboard.");
  }
});

// <button data-load="URL" data-into="ID"> fetches what is too slow to come with the page.
// With data-at-once it does not wait to be pressed.
async function load(button) {
  if (button.classList.contains("working")) return;
  button.classList.add("working");
  try {
    document.getElementById(button.dataset.into).innerHTML = await getText(button.dataset.load);
  } catch (error) {
    toast(error.message);
  }
  button.classList.remove("working");
}
const loadAtOnce = (within) => within.querySelectorAll("[data-at-once]").forEach(load);
on("click", "[data-load]", load);
on("refreshed", "[id]", loadAtOnce);
loadAtOnce(document);

// Where a list of pages scrolls sideways, it starts at the current one.
for (const link of document.querySelectorAll(":is(.catalogue, .tabs) [aria-current]")) link.parentNode.scrollLeft = link.offsetLeft - 60;

// A menu closes on a click anywhere but its own button, and on Escape.
function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) if (menu !== except) menu.open = false;
}
addEventListener("click", (event) => closeMenus(event.target.closest?.(".menu > summary")?.parentNode));
addEventListener("keydown", (event) => event.key === "Escape" && closeMenus());
