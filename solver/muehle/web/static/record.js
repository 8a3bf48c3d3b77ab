// The game as text: its moves with their variations, each mistake's comment in its place, and the review's summary.

import { backToGame, deleteVariation, goTo, makeMainLine, moveToTakeBack, play, takeBack } from "./actions.js";
import { $, button, buttons, fillOrHide, html, isNewIn, paragraph } from "./dom.js";
import { hasPlayers, isLive, playerName, pliesTo, resultOf, shownResult, turnAt } from "./game.js";
import { moveNumber } from "./notation.js";
import { state } from "./store.js";
import { branchesOf, lineOf, written } from "./tree.js";
import { local, say, sayProblem } from "./words.js";

const MOST_BETTER_MOVES = 6;

const isReviewed = () => state.tab === "analyse";

const markOf = ({ review }) => (isReviewed() && review?.mark) || "";

export const named = (node) => `${moveNumber(pliesTo(node))} ${node.move}${markOf(node)}`;

const numbered = (plies, move, hasNumber) => [hasNumber && html("span", { class: "number" }, moveNumber(plies)), move];

/** Make buttons for a line of moves that follows `node`. Each plays the line up to itself. */
export const lineButtons = (moves, node) =>
  moves.map((move, index) => {
    const plies = pliesTo(node) + index + 1;
    return button(numbered(plies, move, plies % 2 || !index), () => play(moves.slice(0, index + 1), node), {
      class: "move",
    });
  });

/** Say what a mistake costs, what punishes it, and what was right. */
export function comment(node) {
  const { warning, why, value, refutation, held } = node.review;
  const label = value === "loss" ? say("It is punished by: ") : say("The opponent escapes by: ");
  const instead = (move) => button(move, () => play([move], node.parent), { class: "move instead" });
  return html(
    "div",
    { class: "comment" },
    paragraph(
      [html("b", {}, local(warning)), refutation.length && [" ", label, lineButtons(refutation, node)]],
      "line",
    ),
    paragraph(why.map(local).join(" ")),
    paragraph(
      [say("Instead: "), held.slice(0, MOST_BETTER_MOVES).map(instead), held[MOST_BETTER_MOVES] && "…"],
      "line",
    ),
  );
}

function moveButton(node, hasNumber) {
  const review = isReviewed() ? node.review : null;
  return button(numbered(pliesTo(node), node.move + markOf(node), hasNumber || pliesTo(node) % 2), () => goTo(node), {
    class: `move played ${review ? (review.verdict ?? "unvalued") : ""}`,
    title: review && (review.verdict ? local(review.grade) : say("No table has its value.")),
    "aria-current": node === state.game.node && "step",
  });
}

function variation(first) {
  const items = [first, ...written(first)];
  const shown = (item, index) => {
    if (!item.move) return item;
    const isCommented = item === state.game.node && item.review?.verdict === "mistake";
    return [moveButton(item, !items[index - 1]?.move), isCommented && comment(item)];
  };
  return html("div", { class: "variation" }, items.map(shown));
}

function text() {
  let resumes = true;
  return lineOf(state.game.tree).map((node) => {
    const isMistake = isReviewed() && node.review?.verdict === "mistake";
    const between = [isMistake && comment(node), isReviewed() && node.parent.children.slice(1).map(variation)]
      .flat()
      .filter(Boolean);
    const move = moveButton(node, resumes);
    resumes = between.length > 0;
    return [move, between];
  });
}

/**
 * Find the mistake that decided the game. That is the last one, unless a later move is unknown or has no value, or the
 * game has ended otherwise all the same.
 */
function decidingMistake(line) {
  const last = line.findLast(({ review }) => review.verdict === "mistake" || !review.verdict);
  if (!last?.review.verdict || state.game.isCutShort) return null;
  const due = last.review.value === "draw" ? "1/2-1/2" : turnAt(last) === "W" ? "1-0" : "0-1";
  return [due, ""].includes(resultOf()) ? last : null;
}

/** Sum up the review of the main line, which is the game whatever line is shown. */
function summary() {
  const line = lineOf(state.game.tree);
  const done = line.filter(({ review }) => review).length;
  if (done < line.length)
    return state.failure
      ? say("The review has failed.")
      : say("Reviewing: {done} of {count} plies…", { done, count: line.length });
  const missing = line.filter(({ review }) => !review.verdict).length;
  const [first, deciding] = [line.find(({ review }) => review.verdict === "mistake"), decidingMistake(line)];
  const link = (label, node) => [label, button(named(node), () => goTo(node), { class: "move mistake" }), " "];
  const isWhole = !missing && !state.game.isCutShort;
  return [
    missing && `${say("No table has the value of {missing} of {count} plies.", { missing, count: line.length })} `,
    !first && missing < line.length && (isWhole ? say("The game has no mistake.") : say("No mistake is known.")),
    first && first !== deciding && link(missing ? say("First known mistake:") : say("First mistake:"), first),
    deciding && link(say("The deciding mistake:"), deciding),
  ];
}

function heading() {
  const [{ game }, result] = [state, shownResult()];
  const names = hasPlayers(game) ? `${playerName("W")} – ${playerName("B")}` : say("Game");
  const onVariation = [
    button(say("Back to the game"), backToGame, { id: "to-game" }),
    button(say("Make main line"), makeMainLine, { id: "promote" }),
    button(say("Delete variation"), deleteVariation, { id: "delete" }),
  ];
  return html(
    "div",
    { class: "top" },
    html(
      "div",
      { class: "heading" },
      html("h3", { id: "players" }, names, result && ` · ${result}`),
      moveToTakeBack() && button(say("Take back"), takeBack, { id: "take-back" }),
    ),
    game.tree.children.length && html("p", { id: "summary" }, summary()),
    branchesOf(game.node).length && buttons(onVariation),
  );
}

/** Show what was wrong with the game's text, for as long as the game is there. */
function warnings() {
  const { faults, notices, isCutShort } = state.game;
  const cut = isCutShort && [html("b", {}, say("The game is cut short.")), " "];
  return [
    (faults.length || cut) && html("p", { id: "faults" }, cut, faults.map(sayProblem).join(" ")),
    paragraph(notices.map(sayProblem).join(" "), "notices"),
  ];
}

/** Scroll the box, and never the page, to the current move and its comment if those are out of sight. */
function follow(box) {
  const current = box.querySelector("[aria-current]");
  const last = current?.nextElementSibling?.matches(".comment") ? current.nextElementSibling : current;
  const top = current ? current.offsetTop - (box.querySelector(".top")?.offsetHeight ?? 0) - 4 : 0;
  const bottom = last ? last.offsetTop + last.offsetHeight + 4 - box.clientHeight : 0;
  box.scrollTop = Math.min(top, Math.max(box.scrollTop, bottom));
}

export function showRecord() {
  const { tree, node, faults, notices } = state.game;
  const moves = tree.children.length && html("div", { class: "text" }, text());
  const hasText = moves || faults.length || notices.length;
  fillOrHide($("record"), isReviewed() ? hasText && [heading(), warnings(), moves] : isLive() && moves);
  if (isNewIn($("record"), node.review ?? node)) follow($("record"));
}
