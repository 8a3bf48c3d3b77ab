// The course of the game: who was winning after each ply.

import { goTo } from "./actions.js";
import { $, fill, svg } from "./dom.js";
import { turnAt } from "./game.js";
import { named } from "./record.js";
import { state } from "./store.js";
import { lineOf } from "./tree.js";
import { local } from "./words.js";

const FEWEST_COLUMNS = 24;

const upright = (x, y1, y2, kind) => svg("line", { class: kind, x1: x, x2: x, y1, y2 });

/** Draw a ply's column. The sooner a win comes, the higher its bar, as far as that is known. */
function column(node, x) {
  const { verdict, value, ends_in: plies, words } = node.review ?? {};
  const winner = { win: turnAt(node.parent), loss: turnAt(node) }[value];
  const height = 0.55 + 0.45 * Math.max(0, 1 - ((plies ?? Infinity) - 1) / 20);
  return svg(
    "g",
    { class: node.review && !verdict ? "unvalued" : "", onclick: () => goTo(node) },
    svg("title", {}, named(node), words && `: ${local(words)}`),
    svg("rect", { class: "column", x, y: -1.1, width: 1, height: 2.2 }),
    winner && svg("rect", { class: winner, x, y: winner === "W" ? -height : 0, width: 1.02, height }),
  );
}

export function showCourse() {
  const line = state.tab === "analyse" ? lineOf(state.game.node) : [];
  const width = Math.max(FEWEST_COLUMNS, line.length);
  $("course").toggleAttribute("hidden", !line.length);
  $("course").setAttribute("viewBox", `0 -1.1 ${width} 2.2`);
  fill(
    $("course"),
    svg("line", { x1: 0, x2: width, y1: 0, y2: 0 }),
    line.map(column),
    upright(Math.max(0, state.game.node.ply - 0.5), -1.1, 1.1, "here"),
    line.map(({ review }, x) => review?.verdict === "mistake" && upright(x + 0.5, 0, 0.001, "error")),
  );
}
