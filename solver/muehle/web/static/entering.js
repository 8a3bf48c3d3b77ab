// Entering a move on the board, by clicks or by dragging, and the prompt that helps with it.

import { goTo, play } from "./actions.js";
import { answered, tryAgain } from "./asking.js";
import { drawBoard, drawPlayers, placeOf } from "./board.js";
import { $, button, fillOrHide, html } from "./dom.js";
import {
  answerAt,
  isEditing,
  isLive,
  lastNode,
  playableMoves,
  playerName,
  positionAt,
  rankedMoves,
  showsValues,
  turnAt,
  variantNow,
} from "./game.js";
import { nextPoints, pathOf, sideOn } from "./notation.js";
import { state, update } from "./store.js";
import { local, say, sayProblem, sideName } from "./words.js";

const DRAG_PIXELS = 6;
let lifted = null; // the point of the stone that is being dragged
let hasDragged = false; // whether the last press was a drag, after which some browsers send a click too

const continuing = (points) =>
  (playableMoves().length ? rankedMoves() : []).filter(({ move }) => nextPoints(move, points));

/** Tell whether the stone that is being moved has arrived, so that only its captures are left to choose. */
const isCapturing = () =>
  continuing(state.chosen).some(({ move }) => move.includes("x") && state.chosen.length >= pathOf(move).length);

const cancelMove = () => update({ chosen: [], hint: null });

export const point = (pointed) => pointed === state.pointed || update({ pointed });

/** Go on with the move that begins with these points, and play it if that completes it. */
function enter(points) {
  const candidates = continuing(points);
  if (!candidates.length) update({ hint: hintFor(points.at(-1)) });
  else if (candidates.every(({ move }) => !nextPoints(move, points).length)) play([candidates[0].move]);
  else update({ chosen: points, hint: null, pointed: null });
}

async function onPoint(clicked) {
  const { node } = state.game;
  if (state.failure) tryAgain();
  if (!answerAt()) await answered(); // a quick click waits for the legal moves
  if (state.game.node !== node || !answerAt()) return;
  const { chosen } = state;
  if (chosen.length === 1 && chosen[0] === clicked && !isCapturing()) return cancelMove();
  if (chosen.includes(clicked)) return update({ hint: hintFor(clicked) });
  // Until the stone has moved, a click may pick another one instead.
  enter(positionAt(node).stones.has(clicked) && !isCapturing() ? [clicked] : [...chosen, clicked]);
}

/** Explain why a click on a point did nothing. The result is a function that gives the words, or null. */
function hintFor(clicked) {
  const [{ turn, stones }, values] = [positionAt(state.game.node), { point: clicked }];
  const owner = state.chosen.includes(clicked) ? turn : sideOn(stones, clicked);
  if (!playableMoves().length) return null;
  if (isCapturing()) {
    if (owner && owner !== turn) return () => say("{point} stands in a mill and is safe.", values);
    return () => say("There is no enemy stone on {point}.", values);
  }
  if (owner === turn) return () => say("The stone on {point} cannot move now.", values);
  if (owner) return () => say("{point} is occupied by {side}.", { ...values, side: sideName(owner) });
  if (state.chosen.length) return () => say("The stone cannot go to {point}. Choose a marked point.", values);
  if (![...stones.keys()].some((each) => sideOn(stones, each) === turn)) {
    return () => say("No stone may be placed on {point} now.", values);
  }
  return () => say("Choose one of your stones, and then where it goes.");
}

/** Let the pointer drag a stone from the point `from`, or from the hand if that is null. A mere click stays a click. */
function drag(start, from) {
  const [ghost, ended, { node }] = [$("dragged"), new AbortController(), state.game];
  const listen = (name, handler) => addEventListener(name, handler, { signal: ended.signal });
  let isDragging = false;
  listen("pointermove", (event) => {
    if (!isDragging && Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) < DRAG_PIXELS) return;
    const { x, y } = placeOf(event);
    ghost.setAttribute("class", turnAt(node));
    ghost.setAttribute("transform", `translate(${x} ${y})`);
    if (isDragging) return;
    [isDragging, hasDragged, lifted] = [true, true, from];
    update({ chosen: from ? [from] : [], hint: null });
  });
  const end = (to) => {
    ended.abort();
    ghost.removeAttribute("class");
    if (!isDragging) return;
    // The stone is where it was dropped already, so it must not glide there.
    $("stones").classList.add("still");
    requestAnimationFrame(() => requestAnimationFrame(() => $("stones").classList.remove("still")));
    lifted = null;
    if (to && to !== from && state.game.node === node) enter(from ? [from, to] : [to]);
    else if (to && to === from) update(); // a tap that slips a little has picked up the stone
    else cancelMove();
  };
  listen("pointerup", (event) => end(placeOf(event).point));
  listen("pointercancel", () => end(null));
}

export function connectBoard() {
  const skipAfterDrag = (event) => {
    if (hasDragged) event.stopPropagation();
    hasDragged = false;
  };
  $("stage").addEventListener("click", skipAfterDrag, true);
  $("stage").onpointerdown = (event) => {
    hasDragged = false;
    if (event.button || isEditing() || isCapturing()) return;
    const from = event.target.closest("[data-point]")?.dataset.point;
    const begins = (path) => (from ? path.length === 2 && path[0] === from : path.length === 1);
    if (!from && !event.target.closest(".to-move .hand")) return;
    if (playableMoves().some(({ move }) => begins(pathOf(move)))) drag(event, from ?? null);
  };
}

/** Make the prompt: what the board cannot say, and buttons for what cannot be done on it. */
function prompt() {
  const [{ chosen, hint, failure }, { node }] = [state, state.game];
  const text = (words) => html("span", {}, words);
  // A move that is complete although it could go on, or a pass, cannot be played by a click on the board.
  const whole = continuing(chosen).find(({ move }) => !nextPoints(move, chosen).length)?.move;
  if (failure) {
    const reason = failure.command ? say("The opponent cannot move: a table is missing.") : sayProblem(failure);
    return [text(reason), button(say("Try again"), tryAgain)];
  }
  if (isCapturing()) {
    return [
      text(hint ? hint() : say("A mill! Choose the stone to take.")),
      whole && button(whole.includes("x") ? say("Take no more") : say("Take nothing"), () => play([whole])),
      chosen.length && button(say("Cancel"), cancelMove),
    ];
  }
  if (whole)
    return [
      text(say("{side} cannot move.", { side: sideName(turnAt(node)) })),
      button(say("Pass"), () => play([whole])),
    ];
  if (isLive() && node !== lastNode())
    return [text(say("This is an earlier position.")), button(say("Back to the game"), () => goTo(lastNode()))];
  return hint && [text(hint()), button("×", () => update({ hint: null }), { "aria-label": say("Close") })];
}

/** Map each point that can be clicked next to its marks. It speaks for the best of the moves that go on with it. */
function choices(stones) {
  const [{ chosen }, found, captures] = [state, new Map(), isCapturing()];
  for (const { move, value, words, isTrap } of continuing(chosen)) {
    for (const next of nextPoints(move, chosen).filter((each) => !found.has(each))) {
      const values = showsValues() && value && { move, outcome: value, words: local(words), isTrap };
      found.set(next, { ...values, isVictim: captures, isTarget: chosen.length && !stones.has(next) });
    }
  }
  return found;
}

export function showBoard() {
  const [{ chosen, pointed }, { node, id }, variant] = [state, state.game, variantNow()];
  const position = positionAt(node);
  const { turn, stones, hands } = position;
  let closing = pathOf(node.move ?? "").at(-1);
  if (isCapturing()) {
    const path = pathOf(continuing(chosen)[0].move);
    const name = stones.get(path[0]) ?? turn + (node.ply + 1);
    for (const each of chosen) stones.delete(each);
    if ((closing = path.at(-1))) stones.set(closing, name);
    if (path.length === 1) hands[Number(turn === "B")]--;
  }
  const [first] = chosen.length ? [] : rankedMoves();
  const isClear =
    first?.value === "win" || first?.isTrap || (first?.value === "draw" && rankedMoves()[1]?.value === "loss");
  const best = showsValues() && isClear && first.move;
  const last = chosen.length ? "" : (node.move ?? "");
  drawBoard(variant.board, {
    subject: id,
    stones,
    choices: choices(stones),
    chosen,
    last,
    closing,
    lifted,
    best,
    pointed,
    onPoint,
    onHover: point,
  });
  drawPlayers(position, variant.stones, playerName);
  fillOrHide($("prompt"), prompt());
}
