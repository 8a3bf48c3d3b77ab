// The moves of the position, best first, and the line of best play.

import { $, button, code, fill, html, isNewIn } from "./dom.js";
import { play } from "./game.js";
import { moveNumber } from "./notation.js";
import { answerNow, playableMoves, pliesTo, state } from "./state.js";
import { local, say, sayProblem } from "./words.js";

const trapsNow = () => (state.traps?.node === state.node ? state.traps : null);

/** Return a drawing move's trap figure in percent, or undefined while it is not known. */
export function trapOf({ move, value, repeats }) {
  const figure = value === "draw" && !repeats ? trapsNow()?.figures?.[move] : undefined;
  return figure === undefined ? undefined : Math.round(100 * figure);
}

/** Make buttons for a line of moves that follows `node`. Each plays the line up to itself. */
export const lineButtons = (moves, node) =>
  moves.map((move, index) => {
    const plies = pliesTo(node) + index + 1;
    const number = (plies % 2 || !index) && html("span", { class: "number" }, moveNumber(plies));
    return button([number, move], () => state.node === node && play(moves.slice(0, index + 1), node));
  });

/**
 * Make a move's button. A trap figure arrives later, so it has its room from the start, and does not change the order.
 */
function moveButton(entry, answer, sharpest) {
  const trap = trapOf(entry);
  const figure =
    entry.value === "draw" &&
    !entry.repeats &&
    html(
      "span",
      {
        class: `trap ${trap && trap === sharpest ? "sharpest" : ""}`,
        title: say("The chance that an opponent goes wrong"),
      },
      trap !== undefined ? `${trap}%` : trapsNow() ? "?" : "…",
    );
  const title =
    entry.plies &&
    entry.quiet_plies !== null &&
    say("Quiet plies before the next capture: {count}", { count: entry.quiet_plies });
  const attributes = { class: "plain", title: title || false, disabled: !playableMoves().length && "" };
  return button([entry.move, figure], () => answerNow() === answer && play([entry.move]), attributes);
}

function moveList(answer) {
  const groups = Map.groupBy(answer.moves, ({ words }) => (words ? local(words) : ""));
  const sharpest = Math.max(...answer.moves.map((entry) => trapOf(entry) ?? 0));
  return html(
    "dl",
    {},
    [...groups].map(([words, group]) => [
      html("dt", { class: group[0].value }, words),
      html(
        "dd",
        {},
        group.map((entry) => moveButton(entry, answer, sharpest)),
      ),
    ]),
  );
}

function mainLine({ line, line_complete: isComplete, problem, node, moves }) {
  if (problem?.command) return [say("This command solves the missing table: "), code(problem.command)];
  if (problem) return sayProblem(problem);
  if (!line.length)
    return moves[0]?.value === "draw" && html("span", { class: "number" }, say("A draw has no single best line."));
  return [say("Best play: "), lineButtons(line, node), !isComplete && say(" ... (later tables are missing)")];
}

export function showRanking() {
  const answer = answerNow();
  for (const [box, content] of [
    [$("moves"), moveList],
    [$("line"), mainLine],
  ]) {
    box.classList.toggle("stale", !answer);
    if (!answer && !state.failure) continue;
    fill(box, answer && content(answer));
    if (isNewIn(box, state.node)) box.scrollTop = 0;
  }
}
