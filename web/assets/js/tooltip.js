// Shows data-tip under the pointer, and a plot's nearest value, from its data-hover.
import { on } from "./dom.js";

const tooltip = document.getElementById("tooltip");
const cursor = document.createElementNS("http://www.w3.org/2000/svg", "circle");
cursor.setAttribute("class", "cursor");
cursor.setAttribute("r", 6);

function show(text, x, y) {
  tooltip.textContent = text;
  const { width, height } = tooltip.getBoundingClientRect();
  const left = Math.max(4, Math.min(x - width / 2, document.documentElement.clientWidth - width - 4));
  tooltip.style.translate = `${left}px ${y - height < 16 ? y + 44 : y - height - 12}px`;
}

function hide() {
  tooltip.replaceChildren();
  cursor.remove();
}

// A heat map's cells become points too: [fraction across, pixels down, text].
function cells({ xEdges, yEdges, x, y, z, reading }) {
  const middle = (edges, i) => (edges[i] + edges[i + 1]) / 2;
  const text = (row, column) => [x[column], y[row], reading.replace("%", z[row * x.length + column])].join("\n");
  return y.flatMap((_, row) => x.map((_, column) => [middle(xEdges, column), middle(yEdges, row), text(row, column)]));
}

const plots = new WeakMap();

function valuesOf(svg) {
  if (!plots.has(svg)) {
    const { points = [], grid } = JSON.parse(svg.dataset.hover);
    plots.set(svg, { points: grid ? cells(grid) : points, rowLength: grid?.x.length, index: -1 });
  }
  return plots.get(svg);
}

function showPoint(svg, index) {
  const plot = valuesOf(svg);
  if (!plot.points[index]) return;
  const [x, y, text] = plot.points[(plot.index = index)];
  const box = svg.getBoundingClientRect();
  cursor.setAttribute("cx", `${100 * x}%`);
  cursor.setAttribute("cy", y);
  if (cursor.parentNode !== svg) svg.append(cursor);
  show(text, box.left + x * box.width, box.top + y);
}

function nearest(svg, event) {
  const box = svg.getBoundingClientRect();
  // Across counts for more than down, so that anywhere on a bar finds that bar.
  const distance = ([x, y]) => Math.hypot(box.left + x * box.width - event.clientX, (box.top + y - event.clientY) / 8);
  const distances = valuesOf(svg).points.map(distance);
  return distances.indexOf(Math.min(...distances));
}

function showTip(element) {
  const box = element.getBoundingClientRect();
  show(element.dataset.tip, box.left + box.width / 2, box.top);
}

for (const type of ["pointermove", "pointerdown"]) {
  addEventListener(type, (event) => {
    const svg = event.target.closest?.(".plot-area")?.querySelector("[data-hover]");
    const tipped = event.target.closest?.("[data-tip]");
    if (svg) showPoint(svg, nearest(svg, event));
    else if (tipped) showTip(tipped);
    else hide();
  });
}

on("keydown", "[data-hover]", (svg, event) => {
  const { points, index, rowLength = 10 } = valuesOf(svg);
  const move = { ArrowRight: 1, ArrowLeft: -1, ArrowUp: rowLength, ArrowDown: -rowLength }[event.key];
  if (!move) return;
  event.preventDefault();
  showPoint(svg, Math.max(0, Math.min(index + move, points.length - 1)));
});
on("focusin", "[data-tip]", showTip);
addEventListener("focusout", hide);
addEventListener("scroll", hide, true);
addEventListener("keydown", (event) => event.key === "Escape" && hide());
