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
  undos: [], // how things stood before each of the last changes
  redos: [], // how they stood before each undoing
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

export const gameWith = (wanted) => state.games.find(({ id }) => id === wanted);

export const variantNamed = (wanted) => state.variants.find(({ name }) => name === wanted);

/** Add a variant that the server's menu does not list, such as one with a move limit. */
export function remember(variant) {
  if (!variantNamed(variant.name)) state.variants.push(variant);
}

/**
 * Make a game. Its `mode` is "play", "puzzle" or "drill", or empty for a game that is only analysed. `declared` is the
 * reason of a result that the players have declared. `faults` and `notices` are on the text that it was read from.
 * A game that holds the variations of another has that one's id as its `origin`.
 */
export function newGame({ id = Math.random().toString(36).slice(2), moves = "", place = null, ...facts }) {
  const tree = readTree(moves);
  const usual = { id, tags: {}, faults: [], notices: [], isCutShort: false };
  const play = { mode: "", opponent: "", level: "", goal: "", hints: false, declared: "" };
  return { ...usual, ...play, ...facts, tree, node: nodesOf(tree)[place - 1] ?? tree };
}

/** Turn a game into plain data, from which `newGame` makes it again. */
export const packed = ({ tree, node, ...facts }) => ({
  ...facts,
  moves: writeTree(tree),
  place: nodesOf(tree).indexOf(node) + 1,
});

/**
 * Save the user's work, and return whether the browser has let us. Each of the browser's tabs has work of its own, and
 * a new one begins with the games of the tab that was used last.
 */
export function save() {
  const { setup, pasted, undos, redos, tab } = state;
  const games = state.games.map(packed);
  const used = [...games, ...[...undos, ...redos].map(({ game }) => game)].map(({ variant }) => variant);
  const variants = [...new Set(used)].map(variantNamed);
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ games, variants, setup, pasted, undos, redos, tab }));
    localStorage.setItem(KEY, JSON.stringify({ games, variants }));
    return true;
  } catch {
    return false;
  }
}

export function restore() {
  try {
    const { games, variants, ...rest } = JSON.parse(sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY));
    variants.forEach(remember);
    Object.assign(state, rest, { games: games.map(newGame) });
  } catch {
    // Nothing has been saved yet, or the browser allows no storage.
  }
}
