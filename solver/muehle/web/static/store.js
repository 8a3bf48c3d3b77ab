// All that the page knows is in `state`, and everything that it shows follows from that.
//
// The user's work is the games, a half-made set-up, the pasted text and the steps to undo. It is saved after each
// change, so it survives a reload. The link and the browser's history only ever point to a game, and never change one.

import { nodesOf, readTree, writeTree } from "./tree.js";

const KEY = "muehle-1";

export const state = {
  // The user's work.
  games: [],
  game: null, // the one on the board
  setup: null, // the position in the editor
  pasted: "",
  undos: [], // what each of the last changes has replaced: a packed `game`, and the `setup`
  tab: "analyse",
  language: "en",

  // From the server. What it says about a position is kept in that position's node.
  settings: null,
  variants: [],
  failure: null, // why a request has failed
  attempt: 0, // raising this number asks again for what has failed
  waiting: 0, // how many new games are on their way

  // Under way.
  chosen: [], // the points of a move that is being entered
  pointed: null, // the move under the pointer
  hint: null, // why a click did nothing, as a function, so that its words follow the language
  alert: null, // a list of problems
  isChoosing: false, // whether the form for a new game is shown although a game is running
  showsWhy: false,
  showsAllMoves: false,
};

const listeners = [];

export const onChange = (listener) => listeners.push(listener);

export function update(changes = {}) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

export const variantNamed = (wanted) => state.variants.find(({ name }) => name === wanted);

/** Add a variant that the server's menu does not list, such as one with a move limit. */
export function remember(variant) {
  if (!variantNamed(variant.name)) state.variants.push(variant);
}

/**
 * Make a game. Its `mode` is "play", "puzzle" or "drill", or empty for a game that is only analysed. `declared` is the
 * reason of a result that the players have declared. `faults` and `notices` are on the text that it was read from.
 */
export function newGame({ moves = "", place = null, ...facts }) {
  const tree = readTree(moves);
  const usual = { id: Math.random().toString(36).slice(2), tags: {}, faults: [], notices: [], isCutShort: false };
  const play = { mode: "", opponent: "", level: "", goal: "", hints: false, declared: "" };
  return { ...usual, ...play, ...facts, tree, node: nodesOf(tree)[place - 1] ?? tree };
}

/** Turn a game into plain data, from which `newGame` makes it again. */
export const packed = ({ tree, node, ...facts }) => ({
  ...facts,
  moves: writeTree(tree),
  place: nodesOf(tree).indexOf(node) + 1,
});

/** Save the user's work for a reload of this tab, and return whether the browser has let us. */
export function save() {
  const { games, setup, pasted, undos, tab, variants } = state;
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ games: games.map(packed), setup, pasted, undos, tab, variants }));
    return true;
  } catch {
    return false;
  }
}

export function restore() {
  try {
    const { games, variants, ...rest } = JSON.parse(sessionStorage.getItem(KEY));
    variants.forEach(remember);
    Object.assign(state, rest, { games: games.map(newGame) });
  } catch {
    // Nothing has been saved yet, or the browser allows no storage.
  }
}
