// Asking the server for whatever the state lacks. Work that is no longer wanted is cancelled.

import { goTo } from "./actions.js";
import * as api from "./api.js";
import { answerAt, isLive, isReplyDue, lastNode, showsValues, taskStatus } from "./game.js";
import { save } from "./storage.js";
import { onChange, state, update } from "./store.js";
import { childOf, endOf, lineOf, movesTo, nodesOf } from "./tree.js";

const REPLY_DELAY_MS = 450;
const PATIENCE_MS = 700; // the list of moves waits this long for the traps, which change its order
const MENU_INTERVAL_MS = 10_000;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export const aboutGame = (node) => ({ position: state.game.position, moves: movesTo(node).join(" ") });

/** Start `work` afresh whenever one of the `subjects` has changed. The `ask` of the earlier run then throws. */
function whenever(subjects, work) {
  let [known, controller] = [[], null];
  onChange(() => {
    const now = state.game ? [state.attempt, ...subjects()] : [];
    if (now.every((subject, index) => subject === known[index])) return;
    controller?.abort();
    [known, controller] = [now, new AbortController()];
    const { signal } = controller;
    const ask = async (route, parameters, delay = 0) => {
      const [answer] = await Promise.all([api.ask(state.game.variant, route, parameters, signal), pause(delay)]);
      signal.throwIfAborted();
      return answer;
    };
    work(ask).catch((failure) => {
      if (failure instanceof Error && !signal.aborted) throw failure;
      if (!signal.aborted) update({ failure });
    });
  });
}

let answering = Promise.resolve();

/** Return a promise that is fulfilled when the position on the board has its answer, or has failed to get one. */
export const answered = () => answering.catch(() => {});

/** Ask about the position on the board, and about the last one, which tells whether the game is over. */
async function askPositions(ask) {
  for (const node of [state.game.node, lastNode()]) {
    if (node === state.game.node ? answerAt(node) : node.answer) continue;
    const hasValues = showsValues() && node === state.game.node;
    node.answer = { ...(await ask("position", { ...aboutGame(node), values: hasValues ? "" : "off" })), hasValues };
    node.ended = node.answer.ending?.result ?? "";
    if (node.ended) save();
    update();
  }
}

async function askReply(ask) {
  if (!isReplyDue()) return;
  const last = lastNode();
  const { move } = await ask("reply", { ...aboutGame(last), level: state.game.level }, REPLY_DELAY_MS);
  const reply = childOf(last, move); // it is undone together with the move before it
  goTo(state.game.node === last ? reply : state.game.node);
}

/** Tell whether the position on the board is a draw whose trap figures are still to come. */
export const lacksTraps = () =>
  showsValues() && answerAt()?.moves[0]?.value === "draw" && !state.game.node.traps && !isReplyDue();

async function askTraps(ask) {
  if (!lacksTraps()) return;
  const { node } = state.game;
  pause(PATIENCE_MS).then(() => ((node.isLate = true), update()));
  node.traps = (await ask("traps", { position: node.answer.position })).traps;
  update();
}

const lacksWhy = () => state.tab === "analyse" && state.showsWhy && answerAt()?.moves[0]?.value && !state.game.node.why;

async function askWhy(ask) {
  const { node } = state.game;
  if (!lacksWhy()) return;
  node.why = (await ask("why", aboutGame(node))).why;
  update();
}

const wantsReview = () => state.tab === "analyse" || (state.tab === "train" && isLive());

/** Ask for the verdicts that the shown line and the game lack. The nodes keep them, so each is asked for once. */
async function askReview(ask) {
  for (const line of wantsReview() ? [lineOf(state.game.node), lineOf(state.game.tree)] : []) {
    for (let known; (known = line.findIndex(({ review }) => !review)) >= 0;) {
      const { moves } = await ask("review", { ...aboutGame(line.at(-1)), known });
      moves.forEach((review, index) => (line[known + index].review = review));
      update();
    }
  }
}

/** Tell whether the board still waits for the server. */
export function isBusy() {
  const isChecking = state.tab === "train" && isLive() && taskStatus() === "checking";
  return Boolean(state.waiting || (!state.failure && (!answerAt() || isReplyDue() || isChecking)));
}

export const tryAgain = () => update({ attempt: state.attempt + 1, failure: null, alert: null });

/** Fetch the variants again, since tables may be solved and rules edited meanwhile. Drop what that outdates. */
async function refreshVariants() {
  const fresh = document.hidden ? null : await api.variants().catch(() => null);
  if (!fresh || !state.game) return;
  const named = (variants, wanted) => variants.find(({ name }) => name === wanted);
  const differing = (facts) => state.variants.filter((old) => facts(named(fresh, old.name) ?? old) !== facts(old));
  const rulesOf = ({ rules, board }) => JSON.stringify([rules, board]);
  const [changed, ruled] = [differing((each) => each.files + rulesOf(each)), differing(rulesOf)];
  state.variants = [...fresh, ...state.variants.filter(({ name }) => !named(fresh, name))];
  for (const { tree, variant } of state.games.filter((game) => named(changed, game.variant))) {
    for (const node of [tree, ...nodesOf(tree)]) {
      if (named(ruled, variant)) for (const key of ["answer", "ended", "review", "traps", "why"]) delete node[key];
      if (node.answer?.problem) delete node.answer;
      if (!node.review?.verdict) delete node.review;
    }
  }
  if (changed.length) tryAgain();
  else update();
}

export function startAsking() {
  whenever(
    () => [state.game.node, lastNode(), showsValues()],
    (ask) => (answering = askPositions(ask)),
  );
  whenever(() => [isReplyDue() && lastNode()], askReply);
  whenever(() => [lacksTraps() && state.game.node], askTraps);
  whenever(() => [lacksWhy() && state.game.node], askWhy);
  whenever(() => [endOf(state.game.node), lastNode(), wantsReview()], askReview);
  setInterval(refreshVariants, MENU_INTERVAL_MS);
  addEventListener("focus", refreshVariants);
}
