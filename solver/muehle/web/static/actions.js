// The changes to the user's work. Trying a move only ever adds to a game, and whatever removes something can be undone.

import { isLive, isOpponentsTurn, isRecorded, lastNode, tabOf, variantNow } from "./game.js";
import { writeLink } from "./link.js";
import { newGame, packed, remember, save, state, update } from "./store.js";
import { branchesOf, childOf, endOf, merge, pathTo, promote, remove, twinOf } from "./tree.js";
import { say } from "./words.js";

const MOST_UNDOS = 50;
const AT_REST = { chosen: [], pointed: null, hint: null, alert: null, failure: null, isChoosing: false };
let hasWarnedOfStorage = false;

/** Finish a change: show it, save it, and write it to the link. Any request that has failed is tried again. */
export function commit(changes = {}) {
  Object.assign(state, AT_REST, { attempt: state.attempt + Number(Boolean(state.failure)) }, changes);
  if (!save() && !hasWarnedOfStorage) {
    hasWarnedOfStorage = true;
    state.alert = [{ words: () => say("The browser does not save your work, so a reload keeps only the shown game.") }];
  }
  writeLink();
  update();
}

/** Note what a change is about to replace: a game, or with `hasSetup` the set-up. */
export function keepForUndo(game = state.game, hasSetup = false) {
  const step = { game: packed(game), tab: state.tab, ...(hasSetup && { setup: state.setup }) };
  state.undos = [...state.undos, step].slice(-MOST_UNDOS);
}

/** Bring back what the last such change has replaced. Moves that have been added since then stay, as variations. */
export function undo() {
  const step = state.undos.pop();
  if (!step) return;
  const [game, index] = [newGame(step.game), state.games.findIndex(({ id }) => id === step.game.id)];
  if (index >= 0) merge(game.tree, state.games[index].tree);
  state.games.splice(index < 0 ? state.games.length : index, Number(index >= 0), game);
  show(game, { tab: step.tab, setup: step.setup ?? state.setup });
}

const isBlank = ({ tree, position, variant, faults }) =>
  !tree.children.length && !faults.length && position === state.variants.find(({ name }) => name === variant).start;

/** Put a game of the list on the board. An empty board that it replaces is not worth keeping. */
export function show(game, changes = {}) {
  const left = state.game;
  if (left && left.id !== game.id && isBlank(left)) state.games = state.games.filter((each) => each !== left);
  commit({ game, tab: tabOf(game), showsAllMoves: false, ...changes });
}

/** Add a game to the list, at its last move. `variant` is as the server describes it. */
export function addGame({ variant, ...facts }) {
  remember(variant);
  const game = newGame({ position: variant.start, ...facts, variant: variant.name });
  game.node = endOf(game.tree);
  state.games.push(game);
  return game;
}

export function startGame(facts = {}, changes = {}) {
  if (!isBlank(state.game)) keepForUndo();
  show(addGame({ variant: variantNow(), ...facts }), changes);
}

export function removeGame(game) {
  keepForUndo(game);
  state.games = state.games.filter((each) => each !== game);
  show(game === state.game ? (state.games.at(-1) ?? addGame({ variant: variantNow() })) : state.game, {
    tab: state.tab,
  });
}

export function goTo(node) {
  state.game.node = node;
  commit();
}

export function switchTab(tab) {
  if (state.game.mode && tab === tabOf(state.game)) state.game.node = lastNode();
  commit({ tab });
}

/** Play some moves, by default from the position on the board. A whole line is there to be analysed. */
export function play(moves, from = state.game.node) {
  if (moves.length > 1 || from !== state.game.node) state.tab = "analyse";
  const start = isRecorded(from) && !from.children.length ? twinOf(from) : from;
  delete state.game.faultyLink;
  goTo(moves.reduce(childOf, start));
}

/** Find the move that Take back would remove: the user's last one, if the board shows the end of its line. */
export function moveToTakeBack() {
  const { node, declared } = state.game;
  const own = pathTo(node).findLast(({ parent }) => !isOpponentsTurn(parent));
  return own && !node.children.length && !isRecorded(own) && !(isLive() && declared) ? own : null;
}

/** Remove a move with all that follows it. The variations in its place stay variations, which hang on a twin. */
export function removeFrom(node) {
  const { parent } = node;
  const others = node === parent.children[0] ? parent.children.slice(1) : [];
  keepForUndo();
  remove(node);
  if (others.length && parent.move) {
    merge(twinOf(parent), parent);
    parent.children = [];
  }
  state.game.node = parent;
  const notice = { words: () => say("The game had no move left, so its first variation has taken its place.") };
  commit({ alert: others.length && !parent.move ? [notice] : null });
}

/** Take back a half-entered move, or else the user's last move with the reply to it. */
export function takeBack() {
  if (state.chosen.length) update({ chosen: [], hint: null });
  else if (moveToTakeBack()) removeFrom(moveToTakeBack());
}

export const backToGame = () => goTo(branchesOf(state.game.node)[0].parent);

export const deleteVariation = () => removeFrom(branchesOf(state.game.node).at(-1));

/** Make the current line the main line. That is no longer the players' game, so their names and the result go. */
export function makeMainLine() {
  keepForUndo();
  promote(state.game.node);
  Object.assign(state.game, { tags: {}, mode: "", opponent: "", declared: "", isCutShort: false, faults: [] });
  commit();
}

/** End the game by "resignation" or "agreement". */
export function declare(result, reason) {
  keepForUndo();
  Object.assign(state.game, { tags: { ...state.game.tags, Result: result }, declared: reason });
  goTo(lastNode());
}

/** Hand what `request` gives to `use`. A failure is shown. */
export async function whenLoaded(request, use) {
  update({ waiting: state.waiting + 1, alert: null });
  const [{ status, value, reason }] = await Promise.allSettled([request]);
  state.waiting--;
  if (status === "fulfilled") use(value);
  update(status === "fulfilled" ? {} : { alert: [reason] });
}
