// The tab Analyse: the verdict on the position, its reasons, and its moves.

import { play, startGame, whenLoaded } from "./actions.js";
import * as api from "./api.js";
import { lacksTraps } from "./asking.js";
import { outcomeMark } from "./board.js";
import { $, button, buttons, code, fill, fillOrHide, html, isNewIn, paragraph, scrollToPanel, svg } from "./dom.js";
import { point } from "./entering.js";
import { answerAt, positionAt, rankedMoves, turnAt, variantNow } from "./game.js";
import { opposite, writePosition } from "./notation.js";
import { comment, lineButtons } from "./record.js";
import { state, update } from "./store.js";
import { local, say, sayProblem, sideName } from "./words.js";

/** Say how to get a missing table, or else what the problem is. */
export function advice(problem) {
  if (!problem.command) return paragraph(sayProblem(problem));
  const cost = problem.cost && local(problem.cost);
  return [
    paragraph(cost ? say("A table is missing. This command computes it ({cost}):", { cost }) : sayProblem(problem)),
    cost && code(problem.command),
  ];
}

/** Under a move limit, say how much of it is used up. */
export function limitNote() {
  const [{ limit }, { quiet }] = [variantNow(), positionAt(state.game.node)];
  return limit && html("small", {}, say("Plies without a capture: {quiet} of {limit}", { quiet, limit }));
}

function withoutValue({ problem, wrong_side: wrongSide }) {
  const { node, variant } = state.game;
  const turn = opposite(turnAt(node));
  const exchange = () =>
    whenLoaded(api.tree(variant, { position: writePosition({ ...positionAt(node), turn }) }), startGame);
  if (!wrongSide) return [html("h2", {}, say("No value yet")), advice(problem)];
  return [
    html("h2", {}, `${local(wrongSide)}.`),
    buttons(button(say("Give {side} the move", { side: sideName(turn) }), exchange)),
  ];
}

function verdict(answer) {
  if (answer.problem) return withoutValue(answer);
  const { node } = state.game;
  const toggle = () => update({ showsWhy: !state.showsWhy });
  const gist = (answer.ending ? [answer.ending.reason] : answer.gist).map(local);
  const [first] = rankedMoves();
  if (gist.length < 2 && first?.isTrap) gist.push(say("{move} sets the best trap.", first));
  return [
    html(
      "div",
      { class: "heading" },
      html("h2", { class: answer.winner || false }, local(answer.verdict)),
      !answer.ending && button(say("Why?"), toggle, { id: "why", "aria-pressed": String(state.showsWhy) }),
    ),
    (answer.ending || !state.showsWhy) && [
      paragraph(gist.join(" "), "gist"),
      node.review?.verdict === "mistake" && comment(node),
    ],
  ];
}

function row({ move, value, words, trap }, answer) {
  const bar =
    trap &&
    html(
      "span",
      { class: "bar", "aria-hidden": true, title: say("The chance that an opponent goes wrong") },
      svg("svg", { viewBox: "0 0 100 1", preserveAspectRatio: "none" }, svg("rect", { width: trap, height: 1 })),
    );
  const enter = () => answerAt() === answer && point(move);
  const pointing = {
    onpointerenter: ({ pointerType }) => pointerType === "mouse" && enter(),
    onfocus: enter,
    onpointerleave: () => point(null),
    onblur: () => point(null),
  };
  const cells = [
    value && svg("svg", { viewBox: "-16 -16 32 32", "aria-hidden": true }, outcomeMark(value)),
    html("b", {}, move),
    value && html("span", { class: "words" }, local(words)),
    trap && [html("span", { class: "figure" }, say("trap {trap}%", { trap })), bar],
  ];
  return html(
    "li",
    {},
    button(cells, () => answerAt() === answer && play([move]), { "data-move": move, ...pointing }),
  );
}

function moveList(answer) {
  const [moves, more] = [rankedMoves(), () => update({ showsAllMoves: true })];
  return [
    html(
      "ol",
      { class: state.showsAllMoves ? "" : "folded", "aria-label": say("Moves") },
      moves.map((entry) => row(entry, answer)),
    ),
    !state.showsAllMoves &&
      moves.length > 4 &&
      button(say("Show all {count} moves", { count: moves.length }), more, { class: "more flat" }),
  ];
}

/** Show a sentence of the reasons. If it gives a line, a click adds that as a variation and shows the clicked move. */
function sentence({ text, line }, node) {
  const parts = line.length ? local(text).split(/\b(pass|[a-w]\d(?:[-x][a-w]\d)*)\b/) : [local(text)];
  // The moves are the odd parts. They are the end of the line, which may begin with a move of an earlier sentence.
  const plies = (index) => line.length - (parts.length - 2 - index) / 2;
  const shown = (part, index) =>
    index % 2 ? button(part, () => play(line, node, plies(index)), { class: "move" }) : part;
  return paragraph(parts.map(shown), "line");
}

function reasons({ line, line_complete: isComplete }) {
  const { node } = state.game;
  const best = [
    html("b", {}, say("Best play: ")),
    lineButtons(line, node),
    !isComplete && say(" ... (later tables are missing)"),
  ];
  const sentences = node.why ? node.why.map((each) => sentence(each, node)) : paragraph(say("Working…"));
  return html("div", { class: "reasons" }, sentences, line.length && paragraph(best, "line"));
}

export function showAnalysis() {
  const [answer, { node }] = [answerAt(), state.game];
  if (state.tab !== "analyse" || (state.failure && !answer))
    return [$("verdict"), $("reasons"), $("moves")].forEach((box) => fillOrHide(box));
  // While an answer is on its way, the last one stays, so that stepping through a game does not flicker.
  const isListed = answer && (!lacksTraps() || node.isLate || state.failure);
  $("verdict").classList.toggle("stale", !answer);
  $("moves").classList.toggle("stale", !isListed);
  $("verdict").hidden = false;
  if (answer) fill($("verdict"), verdict(answer), limitNote());
  if (isNewIn($("verdict"), node) && node.review?.verdict === "mistake") scrollToPanel();
  if (answer) fillOrHide($("reasons"), state.showsWhy && answer.moves.length && !answer.problem && reasons(answer));
  if (!isListed) return;
  fillOrHide($("moves"), answer.moves.length && moveList(answer));
  if (isNewIn($("moves"), node)) $("moves").scrollTop = 0;
}
