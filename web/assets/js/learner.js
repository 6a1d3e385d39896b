// The browser remembers the name last entered, and the links to the course carry it.
import { on } from "./dom.js";

try {
  const learner = localStorage.learner;
  if (learner) for (const link of document.querySelectorAll('a[href="/learn"]')) link.search = new URLSearchParams({ learner });
  on("submit", "form[data-learner]", (form) => (localStorage.learner = form.learner.value));
} catch {
  // Storage is blocked, so the name lasts only as long as the links that hold it.
}
