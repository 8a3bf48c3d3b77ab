// Any variant's board as SVG, drawn from the names of its points, and the stones beside it.

import { $, fill, html, isNewIn, svg } from "./dom.js";
import { pathOf, pointsHeld, pointsOf, sideOn } from "./notation.js";
import { say, sideName } from "./words.js";

const SIZE = 600;
const MARGIN = 70;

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
      found.set(point[0], { x, y: height / 2 + 55 }).set(point[1], { x: -width / 2 - 55, y });
    } else if (ring) {
      found.set(point, { x: x * (1 + 55 / ring), y: y * (1 + 55 / ring) });
    }
  }
  return [...found].map(([name, place]) => svg("text", { class: "name", ...place }, name));
}

let layout = null;
const stoneElements = new Map();

/** Draw the shape that stands for an outcome. Each has its own, so that nobody has to rely on the colours. */
export function outcomeMark(outcome) {
  const shapes = {
    win: "M0 -12L12 9H-12Z",
    draw: "M-8 -8H8V8H-8Z",
    loss: "M-10 -6L-6 -10L0 -4L6 -10L10 -6L4 0L10 6L6 10L0 4L-6 10L-10 6L-4 0Z",
  };
  return svg("path", { class: `mark ${outcome}`, d: shapes[outcome] });
}

/** Move each stone's own element to its point, so that it glides there. One that has left the board fades. */
function drawStones(stones, lifted) {
  for (const element of stoneElements.values()) element.classList.add("gone");
  for (const [point, name] of stones) {
    if (!stoneElements.has(name)) {
      const parts = [
        svg("circle", { class: "shadow", r: 37, cy: 4 }),
        svg("circle", { r: 36 }),
        svg("circle", { class: "groove", r: 24 }),
      ];
      stoneElements.set(name, $("stones").appendChild(svg("g", {}, parts)));
    }
    const [element, { x, y }] = [stoneElements.get(name), layout.places.get(point)];
    element.setAttribute("class", `stone ${name[0]} ${point === lifted ? "lifted" : ""}`);
    element.style.transform = `translate(${x}px, ${y}px)`;
  }
}

/** Draw a move as a ring where a stone is placed, or as an arrow, and with a cross on each stone that it takes. */
function arrow(move, kind) {
  const [path, place] = [pathOf(move), (point) => layout.places.get(point)];
  const crosses = pointsOf(move)
    .slice(path.length)
    .map(place)
    .map(({ x, y }) => `M${x - 20} ${y - 20}l40 40m0 -40l-40 40`);
  const [from, to] = [path[0], path.at(-1)].map(place);
  let shape = to && svg("circle", { cx: to.x, cy: to.y, r: 28 });
  if (path.length > 1) {
    const [length, angle] = [Math.hypot(to.x - from.x, to.y - from.y) - 14, Math.atan2(to.y - from.y, to.x - from.x)];
    const d = `M22 -7H${length - 30}V-20L${length} 0L${length - 30} 20V7H22Z`;
    shape = svg("path", {
      class: "head",
      d,
      transform: `translate(${from.x} ${from.y}) rotate(${(angle * 180) / Math.PI})`,
    });
  }
  return svg("g", { class: `arrow ${kind}` }, shape, crosses.length && svg("path", { d: crosses.join("") }));
}

function pointAt(point, { x, y }, { stones, choices, chosen = [], onPoint, onHover, takesDoubleClicks }) {
  const [side, choice] = [sideOn(stones, point), choices.get(point)];
  const active = choices.has(point) || chosen.includes(point);
  const attributes = {
    class: `point ${active ? "active" : ""} ${side ?? ""}`,
    transform: `translate(${x} ${y})`,
    "data-point": point,
    role: active ? "button" : "img",
    "aria-label": [point, side ? sideName(side) : say("empty"), choice?.words].filter(Boolean).join(", "),
    tabindex: active ? 0 : -1,
    onclick: ({ detail }) => (detail < 2 || takesDoubleClicks) && onPoint(point),
    onpointerenter: ({ pointerType }) => pointerType === "mouse" && onHover?.(choice?.move ?? null),
    onpointerleave: () => onHover?.(null),
    onkeydown(event) {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      onPoint(point);
    },
  };
  return svg(
    "g",
    attributes,
    svg("circle", { class: "reach", r: 49 }),
    chosen.includes(point) && svg("circle", { class: "chosen", r: 42 }),
    choice?.isVictim && svg("circle", { class: "victim", r: 42 }),
    choice?.isTrap && svg("circle", { class: "trap", r: 21 }),
    choice?.outcome ? outcomeMark(choice.outcome) : choice?.isTarget && svg("circle", { class: "target", r: 15 }),
  );
}

/**
 * Draw the board. `view.choices` maps each point that can be clicked to what marks it. `view.chosen` are the points of
 * the move so far, and `view.last` is the move before. `view.closing` is the point at which a mill may just have been
 * closed. The stones glide from the last call if that had the same `view.subject`.
 */
export function drawBoard(board, view) {
  layout = arrange(board);
  const { stones, last = "", closing, best, pointed } = view;
  const [width, height, place] = [
    layout.width + 2 * MARGIN,
    layout.height + 2 * MARGIN,
    (point) => layout.places.get(point),
  ];
  const path = (a, b) => edgePath(place(a), place(b), layout);
  const isMill = (line) =>
    line.includes(closing) && line.every((point) => sideOn(stones, point) === sideOn(stones, closing));
  const spot = (kind, r) => (point) => svg("circle", { class: kind, cx: place(point).x, cy: place(point).y, r });
  const mills = stones.has(closing) ? board.lines.filter(isMill) : [];
  $("board").setAttribute("viewBox", [-width / 2, -height / 2, width, height].join(" "));
  fill(
    $("lines"),
    svg("rect", { class: "wood", x: -width / 2, y: -height / 2, width, height, rx: 14 }),
    pathOf(last).map(spot("last", 46)),
    board.edges.map((edge) => svg("path", { class: "edge", d: path(...edge) })),
    board.points.map(spot("dot", 8)),
    pointsOf(last).slice(pathOf(last).length).map(spot("taken", 30)),
    mills.map(([a, b, c]) => svg("path", { class: "mill", d: path(a, b) + path(b, c) })),
    mills.flat().map(spot("in-mill", 44)),
    names(layout),
  );
  if (isNewIn($("stones"), view.subject)) {
    stoneElements.clear();
    $("stones").replaceChildren();
  }
  drawStones(stones, view.lifted);
  fill($("arrows"), best && best !== pointed && arrow(best, "best"), pointed && arrow(pointed, "pointed"));
  fill(
    $("points"),
    [...layout.places].map(([point, at]) => pointAt(point, at, view)),
  );
}

/** Turn a pointer's event into a place on the board, with the point that lies there if there is one. */
export function placeOf({ clientX, clientY }) {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform($("board").getScreenCTM().inverse());
  return { x, y, point: [...layout.places].find(([, at]) => Math.hypot(at.x - x, at.y - y) < 55)?.[0] };
}

/** Draw each side's name, its stones in hand, and the stones that it has taken. `total` is what a side begins with. */
export function drawPlayers({ turn, stones, hands }, total, nameOf) {
  const row = (kind, side, count, label) =>
    count > 0 &&
    html(
      "span",
      { class: `${kind} ${side}`, role: "img", title: label, "aria-label": label },
      Array.from({ length: count }, () => html("i", {})),
    );
  for (const [index, [side, other]] of ["WB", "BW"].entries()) {
    const taken = total - hands[1 - index] - pointsHeld(stones, other).length;
    $(`player-${side}`).classList.toggle("to-move", side === turn);
    fill(
      $(`player-${side}`),
      html(
        "b",
        { class: side, title: side === turn && say("{side} to move.", { side: sideName(side) }) },
        nameOf(side),
      ),
      row("hand", side, hands[index], say("In hand: {count}", { count: hands[index] })),
      row("spoils", other, taken, say("Taken: {count}", { count: taken })),
    );
  }
}
