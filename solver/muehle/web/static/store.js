// All that the page knows is in `state`, and everything that it shows follows from that.
//
// The user's work is the games, a half-made set-up, the pasted text and the steps to undo. `storage.js` saves it after
// each change. The link and the browser's history only ever point to a game, and never change one.

import { endOf, nodesOf, readTree, writeTree } from "./tree.js";

export const state = {
  // The user's work.
  games: [],
  game: null, // the one on the board
  setup: null, // the position in the editor
  pasted: "",
  undos: [], // the steps that take back the last changes, as `undoing.js` makes them
  redos: [], // the steps that take back each undoing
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
  alert: null, // a list of problems and notices
  selected: [], // the ids of the games that are ticked in the list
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

let latest = 0;

/** Return the present time, but never the same one twice. */
const moment = () => (latest = Math.max(Date.now(), latest + 1));

const newId = () => Math.random().toString(36).slice(2);

/**
 * Make a game. Its `mode` is "play", "puzzle" or "drill", or empty for a game that is only analysed. `declared` is the
 * reason of a result that the players have declared. `faults` and `notices` are on the text that it was read from.
 * A game that holds the variations of another has that one's id as its `origin`. `ended` is the result by the rules
 * at the end of its main line, if that is known.
 */
export function newGame({ id = newId(), created = moment(), moves = "", place = null, ended = "", ...facts }) {
  const tree = readTree(moves);
  const usual = { id, created, tags: {}, faults: [], notices: [], isCutShort: false, isImported: false };
  const play = { mode: "", opponent: "", level: "", goal: "", hints: false, declared: "", opening: 0 };
  endOf(tree).ended = ended;
  return { ...usual, ...play, ...facts, tree, node: nodesOf(tree)[place - 1] ?? tree };
}

/** Turn a game into plain data, from which `newGame` makes it again. */
export const packed = ({ tree, node, ...facts }) => ({
  ...facts,
  moves: writeTree(tree),
  place: nodesOf(tree).indexOf(node) + 1,
  ended: endOf(tree).ended ?? "",
});

/** Tell whether two packed games hold the same work, wherever in it the board stands. */
export function isSameWork(first, second) {
  const work = ({ place, ended, ...facts }) => JSON.stringify(Object.entries(facts).sort());
  return Boolean(first && second) && work(first) === work(second);
}

/** Tell whether a game holds no work of the user's, because it is an empty board or an exercise that was skipped. */
export const isBlank = ({ tree, position, variant, parameters }) =>
  !tree.children.length && Boolean(parameters || position === variantNamed(variant).start);

/** Put these packed games into the list, each in the place of the one with its id, and take the `gone` ids out. */
export function exchangeGames(games, gone = []) {
  const leaving = [...gone, ...games.map(({ id }) => id)];
  state.games = [...state.games.filter(({ id }) => !leaving.includes(id)), ...games.map(newGame)];
  state.games.sort((a, b) => a.created - b.created);
}
