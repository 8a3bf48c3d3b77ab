// The tree of moves: the main line as a table, with each variation below the move that it replaces.

import { $, button, fill, html, isNewIn } from "./dom.js";
import { goTo } from "./game.js";
import { MARKS, moveNumber } from "./notation.js";
import { pliesTo, state } from "./state.js";
import { branchesOf, written } from "./tree.js";
import { say } from "./words.js";

let clicked = null;
$("history").addEventListener("click", ({ target }) => (clicked = target.closest("button")), { capture: true });

function moveButton(node, hasNumber) {
  const review = state.hints ? node.review : null;
  const kind = review ? (review.verdict ?? "unvalued") : "";
  const number = hasNumber && html("span", { class: "number" }, moveNumber(pliesTo(node)));
  return button([number, node.move, html("span", { class: "mark" }, MARKS[kind])], () => goTo(node), {
    class: `${kind} ${pliesTo(node) % 2 ? "white" : "black"}`,
    title: kind === "unvalued" && say("No table has its value."),
    "aria-current": node === state.node && "step",
  });
}

function variation(first) {
  const items = [first, ...written(first)];
  const shown = (item, index) => (item.move ? moveButton(item, pliesTo(item) % 2 || !items[index - 1]?.move) : item);
  return html("div", { class: "variation" }, items.map(shown));
}

function rows() {
  const found = [];
  let turn = null; // the row that still has room for Black's move
  for (let node = state.tree; node.children.length; node = node.children[0]) {
    const [main, ...others] = node.children;
    const plies = pliesTo(main);
    if (plies % 2 || !turn) {
      turn = html("div", { class: "turn" }, html("span", { class: "number" }, moveNumber(plies)));
      found.push(turn);
    }
    turn.append(moveButton(main, false));
    found.push(others.map(variation));
    if (others.length) turn = null;
  }
  return found;
}

/** Scroll `box`, and never the page, to the current move if that is out of sight. A move that was clicked stays put. */
function follow(box) {
  const current = box.querySelector("[aria-current]");
  const [top, bottom] = current ? [current.offsetTop, current.offsetTop + current.offsetHeight] : [0, 0];
  const isInSight = top >= box.scrollTop && bottom <= box.scrollTop + box.clientHeight;
  if (!isInSight && current !== clicked) box.scrollTop = (top + bottom - box.clientHeight) / 2;
  clicked = null;
}

export function showHistory() {
  const { White: white, Black: black, Result: result } = state.tags;
  fill(
    $("players"),
    (white || black) && `${white ?? "?"} – ${black ?? "?"}`,
    result && result !== "*" && ` (${result})`,
  );
  fill($("history"), rows());
  if (isNewIn($("history"), state.node)) follow($("history"));
  for (const control of $("variation").children) control.disabled = !branchesOf(state.node).length;
}
