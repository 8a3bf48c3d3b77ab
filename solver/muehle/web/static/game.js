// What can be done with the game. Trying a move only ever adds to its tree.

import * as api from "./api.js";
import { readLink, writeLink } from "./link.js";
import { isDatabasesTurn, state, update } from "./state.js";
import { branchesOf, childOf, endOf, pathTo, promote, readTree, remove, writeTree } from "./tree.js";

const AT_REST = { chosen: [], hint: null, wantsReply: false, failure: null, reviewFailure: null, alert: null };
let isLinkFaulty = false; // then it stays in the browser's history as it came
let latest = 0; // a game that was asked for earlier is dropped when it arrives

/** Change what the link holds. */
export function change(changes, isNewEntry = false) {
  latest++;
  update({ ...AT_REST, ...changes });
  writeLink(isNewEntry || isLinkFaulty);
  isLinkFaulty = false;
}

export const goTo = (node) => change({ node });

export const play = (moves, from = state.node) =>
  change({ node: moves.reduce(childOf, from), wantsReply: moves.length === 1 && from === state.node });

/** One ply back or forward. Against the database, it goes on to your own turn. */
export function step(isForward) {
  const next = (node) => (isForward ? node.children[0] : node.parent);
  const node = next(state.node);
  if (node) goTo((isDatabasesTurn(node) && next(node)) || node);
}

/** Your last move. Without an opponent, that is the last move of either side. */
export const lastOwnMove = () => pathTo(state.node).findLast(({ parent }) => !isDatabasesTurn(parent));

/** It leaves the tree too, with its reply, unless more hangs on it. */
export function takeBack() {
  const own = lastOwnMove();
  const isLast = endOf(own) === state.node && [own, state.node].every(({ children }) => children.length < 2);
  if (isLast) remove(own);
  change({ node: own.parent }, isLast);
}

export const backToGame = () => goTo(branchesOf(state.node)[0].parent);

export function makeMainLine() {
  promote(state.node);
  change(
    { tags: Object.fromEntries(Object.entries(state.tags).filter(([name]) => !/^(result|termination)$/i.test(name))) },
    true,
  );
}

export function deleteVariation() {
  const branch = branchesOf(state.node).at(-1);
  remove(branch);
  change({ node: branch.parent }, true);
}

export const refuse = (problem) => update({ alert: { faults: [problem], notices: [] } });

/** The state for a game from the server. */
function loaded({ variant, position, moves = "", tags = {}, faults = [], notices = [] }) {
  const tree = readTree(moves);
  const problems = { faults: faults.map((text) => ({ text })), notices: notices.map((text) => ({ text })) };
  const alert = faults.length || notices.length ? problems : null;
  return { ...AT_REST, variant, position, tags, tree, node: endOf(tree), setup: null, gameNumber: -1, alert };
}

/** A game with moves is there to be analysed, so the database stops playing. */
export function startGame(game, changes = {}) {
  const afterTask = state.task ? { opponent: "", hints: true } : {};
  change({ ...loaded(game), task: "", goal: "", ...afterTask, ...(game.moves && { opponent: "" }), ...changes }, true);
}

export const newGame = (variant = state.variant) => startGame({ variant, position: variant.start });

/** Hand what `request` gives to `use`, unless the user has done something else meanwhile. A failure is shown. */
export async function whenLoaded(request, use) {
  const asked = ++latest;
  update({ waiting: state.waiting + 1, alert: null });
  const [{ status, value, reason }] = await Promise.allSettled([request]);
  state.waiting--;
  if (asked === latest) (status === "fulfilled" ? use : refuse)(value ?? reason);
  update();
}

/** The one that `muehle serve` was given, else Nine Men's Morris if it has tables, else the last that has. */
function usualVariant() {
  const named = (wanted) => state.variants.find(({ name }) => name === wanted);
  const fallback = named("nine").files ? named("nine") : state.variants.findLast(({ files }) => files);
  return named(state.settings.variant) ?? fallback ?? named("nine");
}

/** Show the game in the URL, or as much of it as is sound. */
export function openLink() {
  const link = readLink();
  const variant = state.variants.find(({ name }) => name === link.variant) ?? usualVariant();
  const emptyBoard = ({ text }) => ({ variant, position: variant.start, faults: [text] });
  return whenLoaded(api.tree(link.variant || variant.name, link.game).catch(emptyBoard), (game) => {
    const fresh = loaded(game);
    isLinkFaulty = game.faults.length > 0;
    update({ ...fresh, ...link.play, node: link.nodeIn(fresh.tree) ?? fresh.node });
  });
}

export function download() {
  const { variant, position, tree, tags } = state;
  api.tree(variant.name, { position, moves: writeTree(tree), tags }).then(({ pgn }) => {
    const href = URL.createObjectURL(new Blob([pgn], { type: "application/x-chess-pgn" }));
    Object.assign(document.createElement("a"), { href, download: `${variant.name}.pgn` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }, refuse);
}
