// What follows from the state for the game on the board: its positions, whose turn it is, and how it has ended.

import { afterMove, readPosition } from "./notation.js";
import { state, variantNamed } from "./store.js";
import { branchesOf, endOf, lineOf, pathTo } from "./tree.js";
import { say, sideName } from "./words.js";

const LEAST_TRAP = 20; // in percent. A weaker trap does not stand out, even if it is the best

export const isEditing = () => state.tab === "import" && Boolean(state.setup);

export const variantNow = () => variantNamed((isEditing() ? state.setup : state.game).variant);

/** Work out the position after `node`, as `readPosition` gives it. */
export const positionAt = (node) =>
  pathTo(node).reduce((position, { move, ply }) => afterMove(position, move, ply), readPosition(state.game.position));

/** Count the plies up to and including `node`, as if White had made the first move. */
export const pliesTo = (node) => node.ply + Number(state.game.position[0] === "B");

export const turnAt = (node) => (pliesTo(node) % 2 ? "B" : "W");

/** Return the last node of the main line. */
export const lastNode = () => endOf(state.game.tree);

export const tabOf = ({ mode }) => (mode === "play" ? "play" : mode ? "train" : "analyse");

/** Tell whether the game is being played on its own tab, where it has only its main line, and the opponent moves. */
export const isLive = () => Boolean(state.game.mode) && state.tab === tabOf(state.game) && !state.isChoosing;

export const showsValues = () => state.tab === "analyse" || (isLive() && state.game.hints);

export const opponentSide = (game = state.game) => game.opponent[0]?.toUpperCase();

export const isOpponentsTurn = (node) => isLive() && opponentSide() === turnAt(node);

/** Return the server's answer for the position after `node`, or null while there is none. */
export const answerAt = (node = state.game.node) =>
  (node.answer?.hasValues || !showsValues() ? node.answer : null) ?? null;

/** Return a game's result as PGN writes it, or an empty string while it is open. */
export function resultOf({ tags: { Result: stated = "*" }, tree } = state.game) {
  return stated === "*" ? (endOf(tree).ended ?? "") : stated;
}

/** Return a game's result as the page shows it, with ½ for a half point. */
export const shownResult = (game) => resultOf(game).replaceAll("1/2", "½");

export function playerName(side, game = state.game) {
  if (!game.opponent) return game.tags[side === "W" ? "White" : "Black"] ?? sideName(side);
  if (side !== opponentSide(game)) return say("You");
  return game.level ? say("muehle level {level}", { level: game.level }) : "muehle";
}

export const hasPlayers = ({ tags, opponent }) => Boolean(opponent || tags.White || tags.Black);

/** Tell whether `node` is on the main line of somebody's game, which analysing must neither lengthen nor shorten. */
export function isRecorded(node) {
  const { game } = state;
  const hasResult = (game.tags.Result ?? "*") !== "*";
  const isSomebodys = game.mode || game.isImported || hasPlayers(game) || hasResult || game.isCutShort;
  return Boolean(node.move ? isSomebodys : game.mode) && !isLive() && !branchesOf(node).length;
}

/** List the user's moves in a game against the opponent. */
export const ownMoves = () => lineOf(state.game.tree).filter(({ parent }) => turnAt(parent) !== opponentSide());

/** Say how a puzzle or drill stands: "running", "checking" a move, "passed" or "failed". */
export function taskStatus() {
  const [{ mode, goal }, own, result] = [state.game, ownMoves(), resultOf()];
  if (own.some(({ review }) => review?.verdict === "mistake")) return "failed";
  if (own.some(({ review }) => !review)) return "checking";
  if (mode === "puzzle") return own.length ? "passed" : "running";
  const isWon = result === (opponentSide() === "B" ? "1-0" : "0-1");
  if (result) return isWon || (goal === "draw" && result === "1/2-1/2") ? "passed" : "failed";
  return goal === "draw" && own.length >= state.settings.moves_to_hold ? "passed" : "running";
}

/** Tell whether a live game waits for a move. */
const isRunning = () => !resultOf() && (state.game.mode === "play" || taskStatus() === "running");

export const isReplyDue = () => isOpponentsTurn(lastNode()) && Boolean(lastNode().answer) && isRunning();

/** List the moves that the user can play now. */
export function playableMoves() {
  const { node } = state.game;
  const mayMove = !isLive() || (node === lastNode() && isRunning() && !isOpponentsTurn(node));
  return mayMove ? (answerAt()?.moves ?? []) : [];
}

/** List the position's moves best first. Among the draws of a drawn position the traps lead, the best as `isTrap`. */
export function rankedMoves() {
  const [moves, { traps }] = [answerAt()?.moves ?? [], state.game.node];
  if (!showsValues()) return moves;
  const trap = ({ move, repeats }) => (repeats ? 0 : Math.round(100 * (traps?.[move] ?? 0)));
  const least = Math.max(LEAST_TRAP, 0.95 * Math.max(...moves.map(trap)));
  const ranked = moves.map((entry) => ({ ...entry, trap: trap(entry), isTrap: trap(entry) >= least }));
  return ranked.sort((a, b) => b.trap - a.trap);
}
