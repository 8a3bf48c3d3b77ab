// The actions on the game. Trying a move only ever adds to its tree.

import * as api from "./api.js";
import { readLink, writeLink } from "./link.js";
import { isDatabasesTurn, state, update } from "./state.js";
import { branchesOf, childOf, endOf, nodesOf, pathTo, promote, readTree, remove, twinOf, writeTree } from "./tree.js";

const AT_REST = { chosen: [], hint: null, wantsReply: false, failure: null, reviewFailure: null, alert: null };
let isLinkFaulty = false; // a faulty link stays in the browser's history as it came
let linksOpening = 0; // while a link is being opened, the URL is already another game's, and must not be written
let latest = 0; // this counts changes and requests, so that a game that arrives too late is dropped

/** Change the game, and write it to the page's link. Any request that has failed is tried again. */
export function change(changes, isNewEntry = false) {
  if (linksOpening) return;
  latest++;
  const attempt = state.attempt + Number(Boolean(state.failure || state.reviewFailure));
  update({ ...AT_REST, attempt, draft: null, ...changes });
  writeLink(isNewEntry || isLinkFaulty);
  isLinkFaulty = false;
}

export function changeLanguage(language) {
  update({ language });
  if (!isLinkFaulty && !linksOpening) writeLink(false);
}

export const goTo = (node) => change({ node });

/** Tell whether `node` is a move of somebody's recorded game, which must be neither lengthened nor shortened. */
function isRecorded(node) {
  const { White: white, Black: black, Result: result = "*" } = state.tags;
  return Boolean(node.move && (white || black || result !== "*")) && !branchesOf(node).length;
}

export function play(moves, from = state.node, changes = {}) {
  const start = isRecorded(from) && !from.children.length ? twinOf(from) : from;
  change({ node: moves.reduce(childOf, start), wantsReply: moves.length === 1 && from === state.node, ...changes });
}

/** Go one ply back or forward. Against the database, go on to the user's own turn. */
export function step(isForward) {
  const next = (node) => (isForward ? node.children[0] : node.parent);
  const node = next(state.node);
  if (node) goTo((isDatabasesTurn(node) && next(node)) || node);
}

/** Find the user's last move. Without an opponent, that is the last move of either side. */
export const lastOwnMove = () => pathTo(state.node).findLast(({ parent }) => !isDatabasesTurn(parent));

/**
 * Take back the user's last move. It is removed from the tree with its reply, unless more hangs on it or it came with
 * the game.
 */
export function takeBack() {
  const own = lastOwnMove();
  const isLast = endOf(own) === state.node && [own, state.node].every(({ children }) => children.length < 2);
  const isRemoved = isLast && !own.isGiven && !isRecorded(own);
  if (isRemoved) remove(own);
  change({ node: own.parent }, isRemoved);
}

export const backToGame = () => goTo(branchesOf(state.node)[0].parent);

/** Make the current line the main line. That changes the recorded game, so the players' names and the result go. */
export function makeMainLine() {
  promote(state.node);
  change({ tags: {} }, true);
}

export function deleteVariation() {
  const branch = branchesOf(state.node).at(-1);
  remove(branch);
  change({ node: branch.parent }, true);
}

export const refuse = (problem) => update({ alert: { faults: [problem], notices: [] } });

/** Make the state for a game that has come from the server. */
function loaded({ variant, position, moves = "", tags = {}, faults = [], notices = [] }) {
  const tree = readTree(moves);
  const problems = { faults: faults.map((text) => ({ text })), notices: notices.map((text) => ({ text })) };
  const alert = faults.length || notices.length ? problems : null;
  return { ...AT_REST, variant, position, tags, tree, node: endOf(tree), setup: null, gameNumber: -1, alert };
}

/** Mark all moves of a tree as given. Taking back a move that was pasted or sent leaves it in the tree. */
function markAsGiven(tree) {
  for (const node of nodesOf(tree)) node.isGiven = true;
}

/** Put a new game on the board. One that has moves is there to be analysed, so the database stops playing. */
export function startGame(game, changes = {}) {
  const afterTask = state.task ? { opponent: "", hints: true } : {};
  const fresh = loaded(game);
  markAsGiven(fresh.tree);
  change({ ...fresh, task: "", goal: "", ...afterTask, ...(game.moves && { opponent: "" }), ...changes }, true);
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

/**
 * Choose the variant that `muehle serve` was given, else Nine Men's Morris if it has tables, else the last that has.
 */
function usualVariant() {
  const named = (wanted) => state.variants.find(({ name }) => name === wanted);
  const fallback = named("nine").files ? named("nine") : state.variants.findLast(({ files }) => files);
  return named(state.settings.variant) ?? fallback ?? named("nine");
}

/** Show the game in the URL, or as much of it as is sound. */
export async function openLink() {
  const link = readLink();
  const variant = state.variants.find(({ name }) => name === link.variant) ?? usualVariant();
  const emptyBoard = ({ text }) => ({ variant, position: variant.start, faults: [text] });
  linksOpening++;
  await whenLoaded(api.tree(link.variant || variant.name, link.game).catch(emptyBoard), (game) => {
    const fresh = loaded(game);
    isLinkFaulty = game.faults.length > 0;
    const play = isLinkFaulty ? { ...link.play, opponent: "", task: "", goal: "" } : link.play;
    if (!play.opponent) markAsGiven(fresh.tree); // against the database, they are the user's own moves
    const gameNumber = isLinkFaulty ? -1 : link.gameNumber;
    const draft = game.variant.name === state.variant?.name ? (state.setup ?? state.draft) : null;
    update({ ...fresh, ...play, draft, gameNumber, node: link.nodeIn(fresh.tree) ?? fresh.node });
  });
  linksOpening--;
}

export function download() {
  const { variant, position, tree, tags } = state;
  api.tree(variant.name, { position, moves: writeTree(tree), tags }).then(({ pgn }) => {
    const href = URL.createObjectURL(new Blob([pgn], { type: "application/x-chess-pgn" }));
    Object.assign(document.createElement("a"), { href, download: `${variant.name}.pgn` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }, refuse);
}
