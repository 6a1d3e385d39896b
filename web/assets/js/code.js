// <code-view> shows the OpenQASM in its <pre>, and <code-editor> edits that in its <textarea>.
import { create, on } from "./dom.js";
import { paint, unitsBefore } from "./highlight.js";

class CodeView extends HTMLElement {
  connectedCallback() {
    const pre = this.querySelector("pre");
    if (pre.querySelector(".line")) return;
    const diagnostics = JSON.parse(this.dataset.diagnostics ?? "null") ?? [];
    const firstLine = Number(this.dataset.firstLine ?? 1);
    pre.replaceChildren(...paint(pre.textContent.replace(/\n$/, ""), { diagnostics, firstLine, notes: true }));
    const marked = pre.querySelector(".error, .warning");
    if (marked) this.scrollTop = marked.offsetTop - pre.offsetTop - 100;
  }
}

// A longer program is edited as plain text, which stays quick.
const maxPainted = 40_000;

class CodeEditor extends HTMLElement {
  #area = this.querySelector("textarea");
  #pre = create("pre");
  #diagnostics = [];
  // Until the caret has been placed, gates go before the measurements.
  #caretPlaced = false;

  connectedCallback() {
    this.#pre.ariaHidden = "true";
    this.append(create("div", "", this.#pre, this.#area));
    this.#area.addEventListener("input", () => this.#changed());
    this.#area.addEventListener("focus", () => (this.#caretPlaced = true));
    this.#area.addEventListener("keydown", (event) => this.#keyDown(event));
    this.mark([]);
    // An exercise's editor starts with room for its program and an answer.
    if (this.closest(".exercise")) this.parentNode.style.height = `${Math.min(Math.max(this.#pre.children.length + 4, 10), 26) * 21 + 20}px`;
  }

  mark(diagnostics) {
    this.#diagnostics = diagnostics;
    const source = this.#area.value;
    this.#pre.replaceChildren(...(source.length > maxPainted ? [] : paint(source, { diagnostics })));
  }

  // point highlights a line, or none.
  point(number) {
    this.#pre.querySelector(".current")?.classList.remove("current");
    const line = this.#pre.children[number - 1];
    line?.classList.add("current");
    if (line) this.#reveal(line);
  }

  goTo(number, column) {
    const lines = this.#area.value.split("\n");
    const offset = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0) + unitsBefore(lines[number - 1] ?? "", column);
    this.#area.focus({ preventScroll: true });
    this.#area.setSelectionRange(offset, offset);
    if (this.#pre.children[number - 1]) this.#reveal(this.#pre.children[number - 1]);
  }

  // addStatement puts one, written for the register q, on a new line and selects its first index.
  addStatement(statement) {
    const source = this.#area.value;
    const [, newer, older] = source.match(/\bqubit\s*\[.*?\]\s*(\w+)|\bqreg\s+(\w+)/) ?? [];
    const text = `\n${statement.replaceAll("q[", `${newer ?? older ?? "q"}[`)}`;
    const found = this.#caretPlaced ? source.indexOf("\n", this.#area.selectionEnd) : source.search(/\s*\n.*\bmeasure\b/);
    const at = found < 0 ? source.length : found;
    this.#type(text, at, at);
    const index = at + text.indexOf("[") + 1;
    this.#area.setSelectionRange(index, index + 1);
  }

  reset(source) {
    this.#type(source || this.#area.defaultValue, 0, this.#area.value.length);
  }

  // Of the ways to change a text area, only execCommand can be undone.
  #type(text, from, to) {
    this.#area.focus({ preventScroll: true });
    this.#area.setSelectionRange(from, to);
    document.execCommand("insertText", false, text);
  }

  #reveal(line) {
    if (line.offsetTop < this.scrollTop || line.offsetTop > this.scrollTop + this.clientHeight - 30) this.scrollTop = line.offsetTop - 60;
  }

  // Tab is left alone, so that the keyboard can leave the editor.
  #keyDown(event) {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
    const { value, selectionStart, selectionEnd } = this.#area;
    const line = value.slice(0, selectionStart).split("\n").pop();
    const indent = line.match(/^\s*/)[0] + (line.trimEnd().endsWith("{") ? "  " : "");
    if (!indent) return;
    event.preventDefault();
    this.#type(`\n${indent}`, selectionStart, selectionEnd);
  }

  #changed() {
    this.mark(this.#diagnostics);
    if (this.#pre.firstChild) this.#area.scrollTo(0, 0); // the editor scrolls, never the text area
  }
}

customElements.define("code-view", CodeView);
customElements.define("code-editor", CodeEditor);

const editorOf = (element) => element.closest("form").querySelector("code-editor");
on("click", "[data-insert]", (button) => editorOf(button).addStatement(button.dataset.insert));
on("click", "[data-reset-code]", (button) => editorOf(button).reset(button.dataset.resetCode));
on("click", "[data-go-to]", (button) => editorOf(button).goTo(...button.dataset.goTo.split(":").map(Number)));
