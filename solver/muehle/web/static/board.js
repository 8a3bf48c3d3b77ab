// Any variant's board as SVG, drawn from the names of its points.

import { say, sayValue } from "./words.js";

const SIZE = 600;
const MARGIN = 78;

function shape(parent, name, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.textContent = text;
  parent.append(node);
  return node;
}

/** Where each point goes. A round board has the points of its outline on a circle. */
function arrange(board) {
  const files = board.points.map((point) => point.charCodeAt(0));
  const ranks = board.points.map((point) => Number(point[1]));
  const [left, top] = [Math.min(...files), Math.max(...ranks)];
  const [across, down] = [Math.max(...files) - left, top - Math.min(...ranks)];
  const step = Math.max(100, SIZE / Math.max(across, down));
  const [width, height] = [across * step, down * step];
  const round = board.shape === "round" && across === down;
  const places = new Map(board.points.map((point, index) => {
    const [x, y] = [(files[index] - left) * step - width / 2, (top - ranks[index]) * step - height / 2];
    const ring = Math.max(Math.abs(x), Math.abs(y));
    const scale = round && ring ? ring / Math.hypot(x, y) : 1;
    return [point, { x: x * scale, y: y * scale, ring }];
  }));
  return { places, width, height, round, step };
}

function edgePath(from, to, { places, round, step }) {
  const start = `M${from.x} ${from.y}`;
  if (round && from.ring === to.ring && Math.hypot(to.x - from.x, to.y - from.y) < 1.01 * step) {
    return `${start}A${from.ring} ${from.ring} 0 0 ${Number(from.x * to.y > from.y * to.x)} ${to.x} ${to.y}`;
  }
  const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  const between = (place) =>
    place !== from && place !== to && distance(from, place) + distance(place, to) - distance(from, to) < 1;
  if (![...places.values()].some(between)) return `${start}L${to.x} ${to.y}`;
  // An edge bends around a point that it does not join.
  const bend = 110 / distance(from, to);
  const [x, y] = [(from.x + to.x) / 2 + (to.y - from.y) * bend, (from.y + to.y) / 2 - (to.x - from.x) * bend];
  return `${start}Q${x} ${y} ${to.x} ${to.y}`;
}

function drawNames(svg, { places, width, height, round }) {
  const names = new Map();
  for (const [point, { x, y, ring }] of places) {
    if (!round) {
      names.set(point[0], { x, y: height / 2 + 60 }).set(point[1], { x: -width / 2 - 60, y });
    } else if (ring) {
      names.set(point, { x: x * (1 + 60 / ring), y: y * (1 + 60 / ring) });
    }
  }
  for (const [name, place] of names) shape(svg, "text", { class: "name", "aria-hidden": true, ...place }, name);
}

function drawPoint(svg, point, { x, y }, { stones, choices, chosen, last, onPoint }) {
  const stone = stones.get(point);
  const choice = choices.get(point);
  const active = choices.has(point) || chosen.includes(point);
  const value = choice?.value && sayValue(choice);
  const group = shape(svg, "g", {
    class: `point ${active ? "active" : ""} ${choice?.value ?? ""}`,
    transform: `translate(${x} ${y})`,
    "data-point": point,
    role: active ? "button" : "img",
    "aria-label": [point, say(stone ?? "empty"), value].filter(Boolean).join(", "),
    ...(active && { tabindex: 0 }),
  });
  shape(group, "circle", { class: "reach", r: 48 });
  shape(group, "circle", stone ? { class: `stone ${stone}`, r: 38 } : { class: "dot", r: 9 });
  if (chosen.includes(point)) shape(group, "circle", { class: "ring", r: 43 });
  else if (last.includes(point)) shape(group, "circle", { class: "ring last", r: 43 });
  if (value) {
    const text = { win: "+", draw: "=", loss: "−" }[choice.value] + (choice.plies ?? (choice.quiet_plies || ""));
    const width = Math.max(40, 17 * text.length + 16);
    shape(group, "rect", { class: "badge", x: -width / 2, y: -17, width, height: 34, rx: 12 });
    shape(group, "text", { class: "value" }, text);
  } else if (choice) {
    shape(group, "circle", { class: "badge", r: 11 });
  }
  group.addEventListener("click", () => onPoint(point));
  group.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onPoint(point);
  });
}

/**
 * `view.choices` maps each point that can be clicked to the best move that goes on with it (or to null, for no mark).
 * `view.chosen` are the points of the move so far, and `view.last` those of the previous one.
 */
export function drawBoard(svg, board, view) {
  const layout = arrange(board);
  const focused = document.activeElement?.dataset?.point;
  const [width, height] = [layout.width + 2 * MARGIN, layout.height + 2 * MARGIN];
  svg.setAttribute("viewBox", [-width / 2, -height / 2, width, height].join(" "));
  svg.replaceChildren();
  shape(svg, "rect", { class: "wood", x: -width / 2, y: -height / 2, width, height, rx: 18 });
  for (const [a, b] of board.edges) {
    shape(svg, "path", { class: "edge", d: edgePath(layout.places.get(a), layout.places.get(b), layout) });
  }
  drawNames(svg, layout);
  for (const [point, place] of layout.places) drawPoint(svg, point, place, view);
  if (focused) (svg.querySelector(`.active[data-point=${focused}]`) ?? svg.querySelector(".active"))?.focus();
}
