// The changes to the user's work. Trying a move only ever adds to a game, and every change can be undone.

import { isLive, isOpponentsTurn, isRecorded, lastNode, tabOf, variantNow } from "./game.js";
import { writeLink } from "./link.js";
import { hear, save } from "./storage.js";
import { gameWith, isBlank, newGame, remember, state, update } from "./store.js";
import { branchesOf, childOf, endOf, merge, pathTo, promote, remove, twinOf } from "./tree.js";
import { beginStep, dropStepsOf, finishStep, takeStep } from "./undoing.js";
import { say } from "./words.js";

const AT_REST = { chosen: [], pointed: null, hint: null, alert: null, failure: null };
let unsaved = 0; // how many games the list had when they last found no room

/** Finish a change: show it, save it, and write it to the link. Any request that has failed is tried again. */
export function commit(changes = {}) {
  Object.assign(state, AT_REST, { attempt: state.attempt + Number(Boolean(state.failure)) }, changes);
  finishStep();
  writeLink();
  const before = unsaved;
  unsaved = save() ? 0 : state.games.length;
  if (unsaved > before) {
    const words = () => say("The browser's storage is full or switched off, so closing this tab loses its new work.");
    state.alert = [...(state.alert ?? []), { words }];
  }
  update();
}

/** Find the game with this id, or if that is gone the last one, or make an empty board. */
const gameOrAnother = (id) => gameWith(id) ?? state.games.at(-1) ?? addGame({ variant: variantNow() });

function revert(steps, others, sentence) {
  if (!steps.length) return;
  const { shown, name, ...view } = takeStep(steps, others);
  show(gameOrAnother(shown), { ...view, alert: [{ words: () => sentence(name()), isNotice: true }] });
}

export const undo = () => revert(state.undos, state.redos, (change) => say("Undone: {change}.", { change }));
export const redo = () => revert(state.redos, state.undos, (change) => say("Redone: {change}.", { change }));

/** Show what other tabs have done to the games. */
export function followOtherTabs() {
  const ids = state.game ? hear() : [];
  dropStepsOf(ids);
  if (ids.includes(state.game?.id)) {
    // If both tabs went on with a live game, the opponent would answer twice.
    Object.assign(state, AT_REST, { game: gameOrAnother(state.game.id), tab: isLive() ? "analyse" : state.tab });
    writeLink();
  }
  if (ids.length) update();
}

/** Put a game of the list on the board. Blank games are not worth keeping, unless this one leads back to them. */
export function show(game, changes = {}) {
  state.games = state.games.filter((each) => each === game || each.id === game.origin || !isBlank(each));
  commit({ game, tab: tabOf(game), showsAllMoves: false, isChoosing: false, selected: [], ...changes });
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
  beginStep("newGame");
  show(addGame({ variant: variantNow(), ...facts }), changes);
}

export function removeGames(ids) {
  beginStep("games");
  state.games = state.games.filter(({ id }) => !ids.includes(id));
  show(gameOrAnother(state.game.id), { tab: state.tab });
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

/**
 * Play some moves, by default from the position on the board, and show the position after the first `shown` of them.
 * All but a live game's next move are analysed.
 */
export function play(moves, from = state.game.node, shown = moves.length) {
  const isKnown = moves.reduce((node, move) => node?.children.find((child) => child.move === move), from);
  if (!isKnown) beginStep("move");
  if (!isLive() || moves.length > 1 || from !== state.game.node) state.tab = "analyse";
  if (isRecorded(from) && !from.children.length) {
    if (!from.move) state.game = gameForVariations();
    from = from.move ? twinOf(from) : state.game.tree;
  }
  delete state.game.faultyLink;
  moves.reduce(childOf, from);
  goTo(moves.slice(0, shown).reduce(childOf, from));
}

/** Find the move that Take back would remove: the user's last one, if the board shows the end of its line. */
export function moveToTakeBack() {
  const { node, declared, opening } = state.game;
  const played = pathTo(node).slice(isLive() ? opening : 0);
  const own = played.findLast(({ parent }) => !isOpponentsTurn(parent));
  return own && !node.children.length && !isRecorded(own) && !(isLive() && declared) ? own : null;
}

/** Remove a move with all that follows it. The variations in its place never take that place. */
export function removeFrom(node) {
  const { parent } = node;
  const hasVariations = node === parent.children[0] && parent.children.length > 1;
  beginStep("removal");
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
  beginStep("mainLine");
  promote(state.game.node);
  const asRecord = { tags: {}, isImported: false, isCutShort: false, faults: [] };
  Object.assign(state.game, asRecord, { mode: "", opponent: "", declared: "" });
  commit();
}

/** End the game by "resignation" or "agreement". */
export function declare(result, reason) {
  beginStep("result");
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
