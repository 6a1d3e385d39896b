// Keeps every element with data-live as the server would render it now. The
// lab's pulse changes whenever its database does, whichever process wrote to it.
import { getText } from "./server.js";

const interval = 1000;
// The server says "done" of a region that will not change again.
const regions = () => document.querySelectorAll("[data-live]:not([data-live=done])");
const served = new Map();
let pulse = document.body.dataset.pulse;
let pressing = false;
let latest = 0;

addEventListener("pointerdown", () => (pressing = true));
for (const type of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(type, () => (pressing = false));

// Replacing a region now would lose a click, a selection or a call in progress.
function inUse(region) {
  const selection = getSelection();
  const selected = selection.type === "Range" && region.contains(selection.anchorNode);
  return pressing || selected || region.querySelector(".menu[open], [aria-busy]") !== null;
}

function replace(region, fresh) {
  const old = new Map([...region.querySelectorAll("[id]")].map((element) => [element.id, element]));
  const scrolled = new Map([...old].filter(([, e]) => e.scrollLeft || e.scrollTop).map(([id, e]) => [id, [e.scrollLeft, e.scrollTop]]));
  const holder = document.activeElement.closest("[id]");
  const focusable = (element) => [element, ...element.querySelectorAll("a, button, input, summary, [tabindex]")];
  const focused = region.contains(holder) ? focusable(holder).indexOf(document.activeElement) : -1;
  region.replaceChildren(...fresh.childNodes);
  for (const element of region.querySelectorAll("[id]")) {
    const before = old.get(element.id);
    if (!before && element.matches("tr")) element.classList.add("fresh");
    if (before?.checked) element.checked = true;
    if (before?.open) element.open = true;
    if (scrolled.has(element.id)) element.scrollTo(...scrolled.get(element.id));
  }
  const heir = focused >= 0 && document.getElementById(holder.id);
  if (heir) focusable(heir)[focused]?.focus({ preventScroll: true });
  region.dispatchEvent(new Event("refreshed", { bubbles: true }));
}

// refresh reports whether every region is now up to date.
export async function refresh() {
  if (regions().length === 0) return true;
  const turn = ++latest;
  const page = new DOMParser().parseFromString(await getText(location.href), "text/html");
  if (turn !== latest) return false;
  let whole = true;
  for (const region of regions()) {
    const fresh = page.getElementById(region.id);
    if (!fresh || served.get(region.id) === fresh.dataset.live + fresh.innerHTML) continue;
    if (inUse(region)) {
      whole = false;
      continue;
    }
    served.set(region.id, fresh.dataset.live + fresh.innerHTML);
    region.dataset.live = fresh.dataset.live;
    replace(region, fresh);
  }
  return whole;
}

function showConnection(connected) {
  const light = document.getElementById("connection");
  const text = connected ? "Live" : "Offline";
  light.classList.toggle("lost", !connected);
  if (light.textContent !== text) light.textContent = text;
}

async function poll() {
  try {
    if (document.hidden) return;
    const now = await getText("/pulse");
    showConnection(true);
    if (now !== pulse && (await refresh())) pulse = now;
  } catch {
    showConnection(false);
  } finally {
    setTimeout(poll, interval);
  }
}

setTimeout(poll, interval);
