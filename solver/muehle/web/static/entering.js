// Entering a move by clicks on the board.

import { answered, tryAgain } from "./asking.js";
import { drawBoard } from "./board.js";
import { play } from "./game.js";
import { nextPoints, pathOf, pointsOf } from "./notation.js";
import { answerNow, playableMoves, positionAt, state, update } from "./state.js";
import { trapOf } from "./ranking.js";
import { local, say, sideName } from "./words.js";

const continuing = (points) => playableMoves().filter(({ move }) => nextPoints(move, points));

/** Tell whether the stone that is being moved has arrived, so that only its captures are left to choose. */
export const isCapturing = () =>
  continuing(state.chosen).some(({ move }) => move.includes("x") && state.chosen.length >= pathOf(move).length);

/** Find a move that is complete although it could go on, or a pass. No click on the board can play those. */
export const wholeMove = () =>
  continuing(state.chosen).find(({ move }) => !nextPoints(move, state.chosen).length)?.move;

export const cancelMove = () => update({ chosen: [], hint: null });

async function onPoint(point) {
  const { node } = state;
  if (state.failure) tryAgain();
  if (!answerNow()) await answered().then(() => {}); // a quick click waits for the legal moves
  if (state.node !== node || !answerNow()) return;
  const { chosen } = state;
  if (chosen.length === 1 && chosen[0] === point && !isCapturing()) return cancelMove();
  // A click goes on with the move. Until the stone has moved, it may pick another one instead.
  const isOwnStone = positionAt(node).stones.has(point);
  const ways = chosen.includes(point) ? [] : [[...chosen, point], ...(isOwnStone && !isCapturing() ? [[point]] : [])];
  const points = ways.find((way) => continuing(way).length);
  if (!points) return update({ hint: hintFor(point) });
  const candidates = continuing(points);
  if (candidates.every(({ move }) => !nextPoints(move, points).length)) play([candidates[0].move]);
  else update({ chosen: points, hint: null });
}

/** Explain why a click on `point` did nothing. The result is a function that gives the words, or null. */
function hintFor(point) {
  const { turn, stones } = positionAt(state.node);
  const owner = state.chosen.includes(point) ? turn : stones.get(point);
  if (!playableMoves().length) return null; // the prompt says why
  if (isCapturing()) {
    if (owner && owner !== turn) return () => say("{point} stands in a mill and is safe.", { point });
    return () => say("There is no enemy stone on {point}.", { point });
  }
  if (owner === turn) return () => say("The stone on {point} cannot move now.", { point });
  if (owner) return () => say("{point} is taken by {side}.", { point, side: sideName(owner) });
  if (state.chosen.length) return () => say("The stone cannot go to {point}. Choose a marked point.", { point });
  return () => say("Choose one of the marked stones or points.");
}

function badgeOf(entry) {
  if (!entry.value) return {};
  const trap = trapOf(entry);
  const distance = entry.plies ?? (entry.quiet_plies || "");
  const text = trap ? `${trap}%` : { win: "+", draw: "=", loss: "−" }[entry.value] + distance;
  return { text, outcome: entry.value, words: local(entry.words) };
}

export function showBoard() {
  const { chosen, node } = state;
  const { turn, stones } = positionAt(node);
  // Each point shows the best of the moves that go on with it. Among draws, that is the best trap.
  const best = new Map();
  for (const entry of continuing(chosen)) {
    for (const point of nextPoints(entry.move, chosen)) {
      const known = best.get(point);
      if (!known || (known.value === "draw" && trapOf(entry) > trapOf(known))) best.set(point, entry);
    }
  }
  if (isCapturing()) {
    const arrival = pathOf(continuing(chosen)[0].move).at(-1);
    for (const point of chosen) stones.delete(point);
    if (arrival) stones.set(arrival, turn);
  }
  const choices = new Map([...best].map(([point, entry]) => [point, badgeOf(entry)]));
  const last = chosen.length || !node.move ? [] : pointsOf(node.move);
  drawBoard(state.variant.board, { stones, choices, chosen, last, onPoint });
}
