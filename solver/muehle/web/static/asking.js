// Asking the server for whatever the state lacks. Work that is no longer wanted is cancelled.

import * as api from "./api.js";
import { play, refuse } from "./game.js";
import { answerNow, isReplyDue, levelNow, onChange, state, update } from "./state.js";
import { endOf, lineOf, movesTo, nodesOf } from "./tree.js";

const REPLY_DELAY_MS = 350;
const TRAPS_DELAY_MS = 250; // the search is dear, so it waits until the user lingers
const MENU_INTERVAL_MS = 10_000;

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const aboutGame = (node) => ({ position: state.position, moves: movesTo(node).join(" ") });

/** Start `work` afresh whenever one of the `subjects` has changed. The `ask` of the earlier run then throws. */
function whenever(subjects, work, onFailure) {
  let [known, controller] = [[], null];
  onChange(() => {
    const now = [state.attempt, ...subjects()];
    if (!state.variant || now.every((subject, index) => subject === known[index])) return;
    controller?.abort();
    [known, controller] = [now, new AbortController()];
    const { signal } = controller;
    const ask = async (route, parameters, delay = 0) => {
      const [answer] = await Promise.all([api.ask(state.variant.name, route, parameters, signal), pause(delay)]);
      signal.throwIfAborted();
      return answer;
    };
    work(ask).catch((problem) => {
      if (problem instanceof Error && !signal.aborted) throw problem;
      if (!signal.aborted) onFailure(problem);
    });
  });
}

let answering = Promise.resolve();

/** Return a promise that is fulfilled when the position on the board has its answer, or has failed to get one. */
export const answered = () => answering.catch(() => {});

async function askPosition(ask) {
  const { node, hints } = state;
  answering = ask("position", { ...aboutGame(node), values: hints ? "" : "off" });
  update({ answer: { ...(await answering), node, hints } });
}

async function askReply(ask) {
  if (!isReplyDue()) return;
  const { move } = await ask("reply", { ...aboutGame(state.node), level: levelNow() }, REPLY_DELAY_MS);
  play([move], state.node, { alert: state.alert });
}

async function askTraps(ask) {
  const answer = answerNow();
  if (!answer?.moves.some(({ value }) => value === "draw") || isReplyDue()) return;
  await pause(TRAPS_DELAY_MS);
  const { traps } = await ask("traps", { position: answer.position });
  update({ traps: { node: answer.node, figures: traps } });
}

/** Ask for the verdicts that the current line lacks. They are kept in the nodes, so each move is reviewed once. */
async function askReview(ask) {
  const line = state.hints || state.task ? lineOf(state.node) : [];
  for (let known; (known = line.findIndex(({ review }) => !review)) >= 0;) {
    const { moves } = await ask("review", { ...aboutGame(line.at(-1)), known });
    moves.forEach((review, index) => (line[known + index].review = review));
    update({ reviewFailure: null });
  }
}

export const tryAgain = () => update({ attempt: state.attempt + 1, failure: null, reviewFailure: null, alert: null });

/** Fetch the variants again, since tables may be solved while the page is open. If so, ask again for missing values. */
async function refreshVariants() {
  const variants = document.hidden ? null : await api.variants().catch(() => null);
  if (!variants) return;
  const current = variants.find(({ name }) => name === state.variant?.name);
  update({ variants });
  if (!current || current.files === state.variant.files) return;
  for (const node of nodesOf(state.tree)) if (!node.review?.verdict) delete node.review;
  state.variant = current;
  tryAgain();
}

export function startAsking() {
  const fail = (failure) => update({ failure });
  whenever(() => [state.node, state.hints], askPosition, fail);
  whenever(
    () => [isReplyDue() && state.node, state.level],
    askReply,
    (failure) => (fail(failure), refuse(failure)),
  );
  whenever(
    () => [answerNow(), isReplyDue()],
    askTraps,
    () => update({ traps: { node: state.node, figures: null } }),
  );
  whenever(
    () => [endOf(state.node), state.hints, state.task],
    askReview,
    (reviewFailure) => update({ reviewFailure }),
  );
  setInterval(refreshVariants, MENU_INTERVAL_MS);
  addEventListener("focus", refreshVariants);
}
