// All that the page knows is in `state`. Actions change it through `update`, and everything else follows from it.

import { readPosition, afterMove } from "./notation.js";
import { newTree, pathTo } from "./tree.js";

const tree = newTree();

export const state = {
  // The game. Its link reproduces it.
  variant: null, // as the server describes it
  position: "", // the position in which the game starts
  tags: {},
  tree,
  node: tree, // the move that is shown
  opponent: "", // the side that the database plays: "white", "black" or none
  level: "",
  hints: true,
  task: "", // "puzzle", "drill" or none
  goal: "", // the task's goal: "win" or "draw"
  language: "en",

  // From the server.
  settings: null,
  variants: [],
  answer: null, // what the server says about the position after `answer.node`
  traps: null, // the trap figures of the moves after `traps.node`
  failure: null, // why there is no answer, or no reply
  reviewFailure: null,
  attempt: 0, // raising this number asks again for what has failed

  // Under way.
  chosen: [], // the points of a move that is being entered
  hint: null, // why a click did nothing, as a function, so that its words follow the language
  wantsReply: false,
  waiting: 0, // how many requests are under way that will replace the game
  setup: null, // the position in the editor
  draft: null, // the editor's position, kept when the browser's Back has closed the editor
  games: [], // the games that were pasted, each with an `id` for the browser's history
  gameNumber: -1,
  alert: null,
};

const listeners = [];

export const onChange = (listener) => listeners.push(listener);

export function update(changes = {}) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

/** Work out the position after `node`: its `turn`, `stones` and `hands`. */
export const positionAt = (node) =>
  pathTo(node).reduce((position, { move }) => afterMove(position, move), readPosition(state.position));

/** Count the plies up to and including `node`, as if White had made the first move. */
export const pliesTo = (node) => node.ply + Number(state.position[0] === "B");

export const turnAt = (node) => (pliesTo(node) % 2 ? "B" : "W");

export const isDatabasesTurn = (node) => state.opponent[0]?.toUpperCase() === turnAt(node);

/** Return the opponent's level. A puzzle or a drill is always played against the perfect player. */
export const levelNow = () => (state.task ? "" : state.level);

/** Return the server's answer for the position on the board, or null while there is none. */
export const answerNow = () =>
  state.answer?.node === state.node && state.answer.hints === state.hints ? state.answer : null;

/**
 * Tell whether the database is to move now. It moves at the end of a line, and right after the user has moved.
 * Elsewhere the user is only looking.
 */
export const isReplyDue = () =>
  isDatabasesTurn(state.node) &&
  (state.wantsReply || !state.node.children.length) &&
  !state.setup &&
  !state.waiting &&
  Boolean(answerNow()?.moves.length);

/** List the moves that a click can play. */
export const playableMoves = () => (isDatabasesTurn(state.node) ? [] : (answerNow()?.moves ?? []));
