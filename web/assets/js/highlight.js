// Turns OpenQASM into numbered, coloured lines, with its diagnostics marked.
import { create } from "./dom.js";

const keywords = `OPENQASM include qubit bit qreg creg gate def opaque measure reset barrier delay box if else for while in
  break continue return end switch case default let const input output int uint float angle bool complex array duration
  stretch readonly mutable extern ctrl negctrl inv pow`.split(/\s+/);

const tokens = new RegExp(
  [
    String.raw`(?<comment>//.*|/\*[^]*?(?:\*/|$))`,
    String.raw`(?<string>"[^"\n]*"?)`,
    String.raw`(?<keyword>\b(?:${keywords.join("|")})\b)`,
    String.raw`(?<number>\b\d[\w.]*|\b(?:pi|tau|euler|true|false)\b|[πτ])`,
    // A name that is called, or is followed by an operand, is a gate's.
    String.raw`(?<gate>\b[A-Za-z_]\w*(?=[ \t]*\(|[ \t]+(?!in\b)[\p{L}_$]))`,
    String.raw`\w+`,
  ].join("|"),
  "gu",
);

// classify returns a class name for each UTF-16 unit of the source.
function classify(source) {
  const classes = new Array(source.length).fill("");
  for (const match of source.matchAll(tokens)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name]);
    if (kind) classes.fill(`token-${kind}`, match.index, match.index + match[0].length);
  }
  return classes;
}

// unitsBefore converts a column, counted from 1 in characters, to UTF-16 units.
export const unitsBefore = (text, column) => [...text].slice(0, column - 1).join("").length;

function paintLine(text, classes, diagnostics) {
  const line = create("span", "line");
  for (const { column, length, severity } of diagnostics) {
    line.classList.add(severity);
    const to = unitsBefore(text, column + Math.max(length, 1));
    for (let i = Math.max(0, Math.min(unitsBefore(text, column), to - 1)); i < to; i++) classes[i] += " marked";
  }
  for (let from = 0, to = 1; from < text.length; to++) {
    if (to < text.length && classes[to] === classes[from]) continue;
    line.append(classes[from] ? create("span", classes[from], text.slice(from, to)) : text.slice(from, to));
    from = to;
  }
  line.append("\n");
  return line;
}

// With notes, each diagnostic's message is written under its line.
export function paint(source, { diagnostics = [], firstLine = 1, notes = false }) {
  const classes = classify(source);
  let offset = 0;
  return source.split("\n").map((text, index) => {
    const own = diagnostics.filter((d) => d.line === firstLine + index);
    const line = paintLine(text, classes.slice(offset, (offset += text.length + 1)), own);
    line.dataset.number = firstLine + index;
    if (notes) line.append(...own.map((d) => create("span", `line-note ${d.severity === "error" ? "bad" : "warn"}`, `${d.severity}: ${d.message}`)));
    return line;
  });
}
