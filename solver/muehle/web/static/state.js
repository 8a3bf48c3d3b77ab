// All that the page knows is in `state`. Actions change it through `update`, and everything else follows from it.

import { readPosition, afterMove } from "./notation.js";
import { newTree, pathTo } from "./tree.js";

const tree = newTree();

export const state = {
  // The game. Its link reproduces it.
  variant: null, // as the server describes it
  position: "", // the start
  tags: {},
  tree,
  node: tree, // the move that is shown
  opponent: "", // the side that the database plays: "white", "black" or none
  level: "",
  hints: true,
  task: "", // "puzzle", "drill" or none
  goal: "", // that of the task: "win" or "draw"
  language: "en",

  // From the server.
  settings: null,
  variants: [],
  answer: null, // about the position after `answer.node`
  traps: null, // likewise
  failure: null, // why there is no answer, or no reply
  reviewFailure: null,
  attempt: 0, // each step up asks again for what has failed

  // Under way.
  chosen: [], // the points of a move that is being entered
  hint: null, // a function that gives the words, so that they follow the language
  wantsReply: false,
  waiting: 0, // requests that will replace the game
  setup: null, // the position in the editor
  draft: null, // one that the browser's Back has closed
  games: [], // those that were pasted, each with an `id` for the browser's history
  gameNumber: -1,
  alert: null,
};

const listeners = [];

export const onChange = (listener) => listeners.push(listener);

export function update(changes = {}) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

/** The position after `node`: its `turn`, `stones` and `hands`. */
export const positionAt = (node) =>
  pathTo(node).reduce((position, { move }) => afterMove(position, move), readPosition(state.position));

/** The plies from White's first move to the end of `node`'s, as if White had started. */
export const pliesTo = (node) => node.ply + Number(state.position[0] === "B");

export const turnAt = (node) => (pliesTo(node) % 2 ? "B" : "W");

export const isDatabasesTurn = (node) => state.opponent[0]?.toUpperCase() === turnAt(node);

/** A task is always played against the perfect player. */
export const levelNow = () => (state.task ? "" : state.level);

/** The server's answer, unless it is still that for another position. */
export const answerNow = () =>
  state.answer?.node === state.node && state.answer.hints === state.hints ? state.answer : null;

/** The database moves at the end of a line, and right after you have moved. Elsewhere you are only looking. */
export const isReplyDue = () =>
  isDatabasesTurn(state.node) &&
  (state.wantsReply || !state.node.children.length) &&
  !state.setup &&
  !state.waiting &&
  Boolean(answerNow()?.moves.length);

/** The moves that a click can play. */
export const playableMoves = () => (isDatabasesTurn(state.node) ? [] : (answerNow()?.moves ?? []));
