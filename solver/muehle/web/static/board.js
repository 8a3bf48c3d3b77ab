// Any variant's board as SVG, drawn from the names of its points.

import { $, fill, svg } from "./dom.js";
import { say, sideName } from "./words.js";

const SIZE = 600;
const MARGIN = 78;

/** Work out where each point is drawn. A round board has the points of its outline on a circle. */
function arrange(board) {
  const files = board.points.map((point) => point.charCodeAt(0));
  const ranks = board.points.map((point) => Number(point[1]));
  const [left, top] = [Math.min(...files), Math.max(...ranks)];
  const [across, down] = [Math.max(...files) - left, top - Math.min(...ranks)];
  const step = Math.max(100, SIZE / Math.max(across, down));
  const [width, height] = [across * step, down * step];
  const round = board.shape === "round" && across === down;
  const places = new Map(
    board.points.map((point, index) => {
      const [x, y] = [(files[index] - left) * step - width / 2, (top - ranks[index]) * step - height / 2];
      const ring = Math.max(Math.abs(x), Math.abs(y));
      const scale = round && ring ? ring / Math.hypot(x, y) : 1;
      return [point, { x: x * scale, y: y * scale, ring }];
    }),
  );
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

function names({ places, width, height, round }) {
  const found = new Map();
  for (const [point, { x, y, ring }] of places) {
    if (!round) {
      found.set(point[0], { x, y: height / 2 + 60 }).set(point[1], { x: -width / 2 - 60, y });
    } else if (ring) {
      found.set(point, { x: x * (1 + 60 / ring), y: y * (1 + 60 / ring) });
    }
  }
  return [...found].map(([name, place]) => svg("text", { class: "name", "aria-hidden": true, ...place }, name));
}

function badge({ text }) {
  if (!text) return svg("circle", { class: "badge", r: 11 });
  const width = Math.max(40, 17 * text.length + 18);
  return [
    svg("rect", { class: "badge", x: -width / 2, y: -18, width, height: 36, rx: 12 }),
    svg("text", { class: "value" }, text),
  ];
}

function pointAt(point, { x, y }, { stones, choices, chosen, last, onPoint, takesDoubleClicks }) {
  const [stone, choice] = [stones.get(point), choices.get(point)];
  const active = choices.has(point) || chosen.includes(point);
  const attributes = {
    class: `point ${active ? "active" : ""} ${choice?.outcome ?? ""}`,
    transform: `translate(${x} ${y})`,
    "data-point": point,
    role: active ? "button" : "img",
    "aria-label": [point, stone ? sideName(stone) : say("empty"), choice?.words].filter(Boolean).join(", "),
    tabindex: active ? 0 : -1,
    onclick: ({ detail }) => (detail < 2 || takesDoubleClicks) && onPoint(point),
    onkeydown(event) {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onPoint(point);
    },
  };
  const ring = chosen.includes(point) ? "ring" : last.includes(point) && "ring last";
  return svg(
    "g",
    attributes,
    svg("rect", { class: "reach", x: -49, y: -49, width: 98, height: 98, rx: 24 }),
    svg("circle", stone ? { class: `stone ${stone}`, r: 38 } : { class: "dot", r: 9 }),
    ring && svg("circle", { class: ring, r: 43 }),
    choice && badge(choice),
  );
}

/**
 * Draw the board with its stones.
 * `view.choices` maps each point that can be clicked to its badge, which may have a `text`, or to null for none.
 * `view.chosen` are the points of the move so far, and `view.last` those of the previous one.
 */
export function drawBoard(board, view) {
  const layout = arrange(board);
  const [width, height] = [layout.width + 2 * MARGIN, layout.height + 2 * MARGIN];
  const edge = ([a, b]) =>
    svg("path", { class: "edge", d: edgePath(layout.places.get(a), layout.places.get(b), layout) });
  $("board").setAttribute("viewBox", [-width / 2, -height / 2, width, height].join(" "));
  fill(
    $("board"),
    svg("rect", { class: "wood", x: -width / 2, y: -height / 2, width, height, rx: 18 }),
    board.edges.map(edge),
    names(layout),
    [...layout.places].map(([point, place]) => pointAt(point, place, view)),
  );
}
