// Keeps every element with data-live as the server would render it now, and says
// when it cannot. The lab's pulse changes whenever its database does.
import { clearConnectionErrors, getText } from "./server.js";

const interval = 1000;
// The server says "done" of a region that will not change again.
const regions = () => document.querySelectorAll("[data-live]:not([data-live=done])");
const served = new Map();
let pulse = document.body.dataset.pulse;
let pressing = false;
let latest = 0;

addEventListener("pointerdown", () => (pressing = true));
for (const type of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(type, () => (pressing = false));

// Replacing a region now would lose a selection, typed text or a call in progress.
function inUse(region) {
  const selection = getSelection();
  const selected = selection.type === "Range" && !selection.isCollapsed && selection.containsNode(region, true);
  const typed = [...region.querySelectorAll("textarea, input")].some((field) => field.value !== field.defaultValue && field.type !== "checkbox");
  return selected || typed || region.querySelector(".menu[open], [aria-busy]") !== null;
}

function replace(region, fresh) {
  const old = new Map([...region.querySelectorAll("[id]")].map((element) => [element.id, element]));
  const scrolled = new Map([...old].filter(([, e]) => e.scrollLeft || e.scrollTop).map(([id, e]) => [id, [e.scrollLeft, e.scrollTop]]));
  const active = document.activeElement;
  const holder = active.closest("[id]");
  const focusable = (element) => [element, ...element.querySelectorAll("a, button, input, textarea, summary, [tabindex]")];
  const focused = region.contains(holder) ? focusable(holder).indexOf(active) : -1;
  const chosen = region.value;
  region.replaceChildren(...fresh.childNodes);
  if (region.options) region.selectedIndex = Math.max(0, [...region.options].findIndex((option) => option.value === chosen));
  for (const element of region.querySelectorAll("[id]")) {
    const before = old.get(element.id);
    if (!before && element.matches("tr")) element.classList.add("fresh");
    if (before?.open) element.open = true;
    if (scrolled.has(element.id)) element.scrollTo(...scrolled.get(element.id));
  }
  const successor = focused >= 0 && document.getElementById(holder.id) && focusable(document.getElementById(holder.id))[focused];
  if (successor) successor.focus({ preventScroll: true });
  if (successor && active.selectionStart) successor.setSelectionRange?.(active.selectionStart, active.selectionEnd);
  region.dispatchEvent(new Event("refreshed", { bubbles: true }));
}

// update returns "Live" if every region is now up to date, and nothing if that is soon to be tried again.
async function update() {
  if (regions().length === 0) return "Live";
  const turn = ++latest;
  const page = new DOMParser().parseFromString(await getText(location.href), "text/html");
  if (turn !== latest || pressing) return;
  let state = "Live";
  for (const region of regions()) {
    const fresh = page.getElementById(region.id);
    const content = fresh && fresh.dataset.live + fresh.innerHTML;
    if (!fresh || served.get(region.id) === content) continue;
    if (inUse(region)) {
      state = "Paused";
      continue;
    }
    served.set(region.id, content);
    region.dataset.live = fresh.dataset.live;
    replace(region, fresh);
  }
  return state;
}

// refresh brings the page up to date now. The next poll reports any failure.
export const refresh = () => update().catch(() => {});

function show(state, problem = "") {
  const light = document.getElementById("connection");
  const banner = document.getElementById("stale");
  if (banner.textContent && !problem) document.dispatchEvent(new Event("reconnected"));
  if (!problem) clearConnectionErrors();
  if (light.textContent !== state) light.textContent = light.dataset.state = state;
  light.title = state === "Paused" ? "What you have selected, opened or typed in is not being updated." : "";
  const text = problem && `This page is out of date. ${problem}`;
  if (banner.textContent !== text) banner.textContent = text;
}

async function poll() {
  try {
    if (document.hidden) return;
    const now = await getText("/pulse");
    const state = now === pulse ? "Live" : await update();
    if (state === "Live") pulse = now;
    if (state) show(state);
  } catch (error) {
    if (error.status === 404) show("Removed", "What it shows is no longer in the lab: it may have been pruned.");
    else show({ 401: "Signed out", undefined: "Offline" }[error.status] ?? "Error", error.message);
  } finally {
    setTimeout(poll, interval);
  }
}

for (const region of regions()) served.set(region.id, region.dataset.live + region.innerHTML);
setTimeout(poll, interval);
