// The changes to the user's work. Trying a move only ever adds to a game, and every change can be undone.

import { isLive, isOpponentsTurn, isRecorded, lastNode, tabOf, variantNow } from "./game.js";
import { writeLink } from "./link.js";
import { gameWith, newGame, packed, remember, save, state, update, variantNamed } from "./store.js";
import { branchesOf, childOf, endOf, merge, pathTo, promote, remove, twinOf } from "./tree.js";
import { say } from "./words.js";

const MOST_UNDOS = 200;
const AT_REST = { chosen: [], pointed: null, hint: null, alert: null, failure: null };
let hasWarnedOfStorage = false;

/** Finish a change: show it, save it, and write it to the link. Any request that has failed is tried again. */
export function commit(changes = {}) {
  Object.assign(state, AT_REST, { attempt: state.attempt + Number(Boolean(state.failure)) }, changes);
  writeLink();
  if (!save() && !hasWarnedOfStorage) {
    hasWarnedOfStorage = true;
    state.alert = [{ words: () => say("The browser does not save your work, so a reload keeps only the shown game.") }];
  }
  update();
}

const snapshot = (game) => ({ game: packed(game), shown: state.game.id, setup: state.setup, tab: state.tab });

/** Note how things stand before a change, which may alter the set-up, this `game`, and which game is shown. */
export function keepForUndo(game = state.game) {
  Object.assign(state, { undos: [...state.undos, snapshot(game)].slice(-MOST_UNDOS), redos: [] });
}

/** Go back to the last of these snapshots, and add the way forward to the `others`. */
function revert(snapshots, others) {
  if (!snapshots.length) return;
  const { game: saved, shown, ...changes } = snapshots.pop();
  const [game, listed] = [newGame(saved), gameWith(saved.id)];
  others.push(snapshot(listed ?? state.game));
  state.games = listed ? state.games.with(state.games.indexOf(listed), game) : [...state.games, game];
  show(gameWith(shown) ?? game, changes);
}

export const undo = () => revert(state.undos, state.redos);
export const redo = () => revert(state.redos, state.undos);

/** Tell whether a game holds no work of the user's, because it is an empty board or an exercise that was skipped. */
const isBlank = ({ tree, position, variant, parameters }) =>
  !tree.children.length && Boolean(parameters || position === variantNamed(variant).start);

/** Put a game of the list on the board. Blank games are not worth keeping, unless this one leads back to them. */
export function show(game, changes = {}) {
  state.games = state.games.filter((each) => each === game || each.id === game.origin || !isBlank(each));
  commit({ game, tab: tabOf(game), showsAllMoves: false, isChoosing: false, ...changes });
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
  keepForUndo();
  show(addGame({ variant: variantNow(), ...facts }), changes);
}

export function removeGame(game) {
  keepForUndo(game);
  state.games = state.games.filter((each) => each !== game);
  show(game === state.game ? (state.games.at(-1) ?? addGame({ variant: variantNow() })) : state.game, {
    tab: state.tab,
  });
}

export function goTo(node, changes = {}) {
  state.game.node = node;
  commit(changes);
}

/** Show a tab. If a game is being played there, that is shown at its last move. */
export function switchTab(tab) {
  const isPlayedThere = (game) => game?.mode && tabOf(game) === tab;
  const game = [state.game, gameWith(state.game.origin)].find(isPlayedThere);
  if (game) game.node = endOf(game.tree);
  show(game ?? state.game, { tab });
}

/** Add a game for the variations at the start of the shown game, which has no first move that they could vary. */
const gameForVariations = () =>
  addGame({ variant: variantNow(), position: state.game.position, origin: state.game.id });

/** Play some moves, by default from the position on the board. All but a live game's next move are analysed. */
export function play(moves, from = state.game.node) {
  const isKnown = moves.reduce((node, move) => node?.children.find((child) => child.move === move), from);
  if (!isKnown) keepForUndo();
  if (!isLive() || moves.length > 1 || from !== state.game.node) state.tab = "analyse";
  if (isRecorded(from) && !from.children.length) {
    if (!from.move) state.game = gameForVariations();
    from = from.move ? twinOf(from) : state.game.tree;
  }
  delete state.game.faultyLink;
  goTo(moves.reduce(childOf, from));
}

/** Find the move that Take back would remove: the user's last one, if the board shows the end of its line. */
export function moveToTakeBack() {
  const { node, declared } = state.game;
  const own = pathTo(node).findLast(({ parent }) => !isOpponentsTurn(parent));
  return own && !node.children.length && !isRecorded(own) && !(isLive() && declared) ? own : null;
}

/** Remove a move with all that follows it. The variations in its place never take that place. */
export function removeFrom(node) {
  const { parent } = node;
  const hasVariations = node === parent.children[0] && parent.children.length > 1;
  keepForUndo();
  remove(node);
  if (hasVariations) {
    merge(parent.move ? twinOf(parent) : gameForVariations().tree, parent);
    parent.children = [];
  }
  state.game.node = parent;
  const notice = { words: () => say("The variations of the first move are now a game of their own, under Import.") };
  commit({ alert: hasVariations && !parent.move ? [notice] : null });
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
