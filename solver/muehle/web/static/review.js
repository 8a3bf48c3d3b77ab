// What the review says about the line that is shown: of its current move, of its course, and as a whole.

import { tryAgain } from "./asking.js";
import { $, button, fill, html, isNewIn, svg } from "./dom.js";
import { goTo, play } from "./game.js";
import { moveNumber } from "./notation.js";
import { lineButtons } from "./ranking.js";
import { pliesTo, state, turnAt } from "./state.js";
import { lineOf } from "./tree.js";
import { local, say, sayProblem } from "./words.js";

const FEWEST_COLUMNS = 30;

const named = (node) => `${moveNumber(pliesTo(node))} ${node.move}`;

/** Go to a move, and scroll up to the board if that is out of sight, as it is on a phone. */
function showOnBoard(node) {
  goTo(node);
  if ($("board").getBoundingClientRect().bottom < 0) scrollTo(0, 0);
}

function comment(node) {
  const { move, review, parent } = node;
  if (!review) return null;
  const instead = (other) => button(other, () => play([other], parent), { class: "plain" });
  if (!review.verdict) return say("No table has the value of {move}.", { move });
  if (review.verdict === "best") return say("{move} is a best move: {value}.", { move, value: local(review.words) });
  if (review.verdict === "slower") {
    const values = { move, value: local(review.words), best: local(review.best_words) };
    return [say("{move} keeps the result ({value}). Better ({best}): ", values), instead(review.best)];
  }
  const label = review.value === "loss" ? say("It is punished by: ") : say("The opponent escapes by: ");
  return [
    html("p", {}, html("b", {}, local(review.warning)), " ", local(review.remark)),
    html(
      "p",
      {},
      say("Instead: "),
      review.held.map((held) => [instead(held), " "]),
    ),
    review.refutation.length && html("p", {}, label, lineButtons(review.refutation, node)),
  ];
}

/**
 * Draw the line's course, with a column for each ply. The sooner a win comes, the higher its bar, where the tables know
 * that.
 */
function graph(line) {
  const longest = Math.max(10, ...line.map(({ review }) => review?.plies ?? 0));
  const upright = (x, y1, y2, kind) => svg("line", { class: kind, x1: x, x2: x, y1, y2 });
  const columns = line.map((node, x) => {
    const { verdict, value, plies, words } = node.review ?? {};
    const winner = { win: turnAt(node.parent), loss: turnAt(node) }[value];
    const height = plies ? 1 - (0.7 * (plies - 1)) / longest : 0.7;
    return svg(
      "g",
      { class: node.review && !verdict ? "unvalued" : "", onclick: () => goTo(node) },
      svg("title", {}, named(node), words && `: ${local(words)}`),
      svg("rect", { class: "column", x, y: -1.1, width: 1, height: 2.2 }),
      winner && svg("rect", { class: winner, x, y: winner === "W" ? -height : 0, width: 1.02, height }),
      verdict === "mistake" && upright(x + 0.5, 0, 0.001, "error"),
    );
  });
  const width = Math.max(FEWEST_COLUMNS, line.length);
  $("graph").setAttribute("viewBox", `0 -1.1 ${width} 2.2`);
  const here = line.length && upright(Math.max(0, state.node.ply - 0.5), -1.1, 1.1, "here");
  return [svg("line", { x1: 0, x2: width, y1: 0, y2: 0 }), columns, here];
}

/**
 * Sum up the line's mistakes. A mistake is called the first or the last only if all plies before or after it have
 * values.
 */
function summary(line) {
  if (!line.length) return null;
  if (state.reviewFailure) {
    return [
      say("The review has failed. "),
      button(say("Try again"), tryAgain, { class: "plain" }),
      " ",
      sayProblem(state.reviewFailure),
    ];
  }
  const done = line.filter(({ review }) => review).length;
  if (done < line.length) return say("Reviewing: {done} of {count} plies…", { done, count: line.length });
  const unvalued = line.filter(({ review }) => !review.verdict);
  const mistakes = line.filter(({ review }) => review.verdict === "mistake");
  const [first, last] = [mistakes[0], mistakes.at(-1)];
  const link = (label, node) => [button(`${label} ${named(node)}?`, () => showOnBoard(node), { class: "plain" }), " "];
  const hasGapBefore = unvalued.some(({ ply }) => ply < first?.ply);
  return [
    unvalued.length &&
      html(
        "p",
        {},
        say("No table has the value of {missing} of {count} plies.", { missing: unvalued.length, count: line.length }),
      ),
    !first &&
      unvalued.length < line.length &&
      (unvalued.length ? say("The others have no mistake.") : say("No mistake.")),
    first && link(hasGapBefore ? say("First known mistake:") : say("First mistake:"), first),
    first !== last &&
      link(unvalued.some(({ ply }) => ply > last.ply) ? say("Last known mistake:") : say("Last mistake:"), last),
  ];
}

export function showReview() {
  const line = state.hints ? lineOf(state.node) : [];
  fill($("comment"), state.hints && comment(state.node));
  if (isNewIn($("comment"), state.node)) $("comment").scrollTop = 0;
  fill($("graph"), graph(line));
  fill($("review"), summary(line));
}
