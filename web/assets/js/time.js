// <local-time datetime="RFC 3339"> shows how long ago that was or, with the
// attribute exact, the time in the reader's zone.
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const day = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

function ago(time) {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return day.format(time);
}

class LocalTime extends HTMLElement {
  connectedCallback() {
    const time = new Date(this.getAttribute("datetime"));
    this.title = exact.format(time);
    this.textContent = this.hasAttribute("exact") ? this.title : ago(time);
  }
}

customElements.define("local-time", LocalTime);
setInterval(() => document.querySelectorAll("local-time").forEach((time) => time.connectedCallback()), 30_000);
