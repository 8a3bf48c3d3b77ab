// The tabs Play and Train: starting a game, a puzzle or a drill, saying how it stands, and ending it.

import { declare, goTo, moveToTakeBack, removeFrom, startGame, switchTab, takeBack, whenLoaded } from "./actions.js";
import { advice, limitNote } from "./analysis.js";
import * as api from "./api.js";
import { aboutGame } from "./asking.js";
import { $, button, buttons, fill, fillOrHide, html, paragraph, single } from "./dom.js";
import {
  isLive,
  lastNode,
  opponentSide,
  ownMoves,
  playerName,
  resultOf,
  taskStatus,
  turnAt,
  variantNow,
} from "./game.js";
import { opposite } from "./notation.js";
import { named } from "./record.js";
import { state, update } from "./store.js";
import { movesTo, pathTo } from "./tree.js";
import { local, say, sideName } from "./words.js";

const title = (text, kind = false) => html("h2", { class: kind }, text);
const chooseAnother = (text) => button(text, () => update({ isChoosing: true }), { id: "another" });
const review = (text, node = lastNode()) => button(text, () => goTo(node, { tab: "analyse" }), { id: "review" });
let declinedAt = null; // the move after which the opponent has last declined a draw

/** Return the side that the user plays. With both sides, that is the one to move. */
const ownSide = () => (state.game.opponent ? opposite(opponentSide()) : turnAt(lastNode()));

function offerDraw() {
  const [{ game }, node] = [state, lastNode()];
  if (!game.opponent) return declare("1/2-1/2", "agreement");
  whenLoaded(api.ask(game.variant, "offer", { ...aboutGame(node), opponent: game.opponent }), ({ accepted }) => {
    if (!accepted) declinedAt = node;
    else if (state.game === game && !resultOf()) declare("1/2-1/2", "agreement");
  });
}

/** Start the game again with the colours exchanged. The moves that it began with are kept. */
function rematch() {
  const { position, opponent, level, hints, opening } = state.game;
  const moves = movesTo(lastNode()).slice(0, opening).join();
  startGame({
    position,
    moves,
    opening,
    mode: "play",
    opponent: { white: "black", black: "white" }[opponent] ?? "",
    level,
    hints,
  });
}

function ending() {
  const [{ declared, opponent }, result] = [state.game, resultOf()];
  const winner = { "1-0": "W", "0-1": "B" }[result];
  let [headline, kind] = winner ? [say("{winner} has won", { winner: sideName(winner) }), winner] : [say("Draw")];
  if (winner && opponent)
    [headline, kind] = winner === ownSide() ? [say("You have won"), "good"] : [say("You have lost"), "bad"];
  const byRules = lastNode().answer?.ending;
  const byPlayers = winner
    ? say("{side} has resigned.", { side: sideName(opposite(winner)) })
    : say("A draw was agreed.");
  return [
    title(headline, kind),
    paragraph(declared ? byPlayers : byRules && local(byRules.reason)),
    buttons(
      button(say("Rematch"), rematch, { id: "rematch", class: "main" }),
      review(say("Review the game")),
      chooseAnother(say("Another game")),
    ),
  ];
}

function game() {
  if (resultOf()) return ending();
  const [node, { opponent }] = [lastNode(), state.game];
  const side = turnAt(node);
  const turn = side === opponentSide() ? !state.failure && say("Thinking…") : opponent && say("Your move");
  const resign = () => declare(ownSide() === "W" ? "0-1" : "1-0", "resignation");
  const facts =
    opponent && say("You play {side} against {name}.", { side: sideName(ownSide()), name: playerName(opponentSide()) });
  return [
    html(
      "div",
      { class: "heading" },
      title(turn || say("{side} to move.", { side: sideName(side) }).slice(0, -1)),
      moveToTakeBack() && button(say("Take back"), takeBack, { id: "take-back" }),
    ),
    paragraph(declinedAt === node ? say("Your opponent declines the draw.") : facts),
    state.failure?.command && advice(state.failure),
    buttons(
      button(say("Offer a draw"), offerDraw, { id: "offer" }),
      button(say("Resign"), resign, { id: "resign" }),
      chooseAnother(say("Another game")),
    ),
  ];
}

function startTask(mode, parameters) {
  if (state.waiting) return;
  const variant = variantNow();
  whenLoaded(api.ask(variant.name, mode, parameters), ({ position, goal }) =>
    startGame({ variant, position, mode, goal, parameters, opponent: position[0] === "W" ? "black" : "white" }),
  );
}

function assignment() {
  const [{ mode, goal }, side] = [state.game, sideName(ownSide())];
  if (mode === "puzzle") {
    const text =
      goal === "win"
        ? say("Find the only move that wins for {side}.", { side })
        : say("Find the only move that holds the draw for {side}.", { side });
    return [title(say("Puzzle")), paragraph(text)];
  }
  const left = state.settings.moves_to_hold - ownMoves().length;
  const text =
    goal === "win"
      ? say("This position is won for {side}. Win it.", { side })
      : say("Hold the draw for {side}. Moves to go: {left}.", { side, left });
  return [title(say("Endgame drill")), paragraph(text)];
}

function task() {
  const [{ mode, parameters }, status, own] = [state.game, taskStatus(), ownMoves()];
  const mistake = own.find((node) => node.review?.verdict === "mistake");
  const next =
    parameters &&
    button(say("Next one"), () => startTask(mode, parameters), { id: "next", class: status === "passed" && "main" });
  const others = [next, chooseAnother(say("Another exercise"))];
  if (status === "passed") {
    const solved =
      mode === "puzzle" &&
      [say("{move} is right.", { move: named(own[0]) }), ...own[0].review.why.map(local)].join(" ");
    return [
      title(mode === "puzzle" ? say("Solved") : say("Drill passed"), "good"),
      paragraph(solved),
      buttons(others, review(say("Analyse"))),
    ];
  }
  if (status !== "failed")
    return [
      assignment(),
      state.failure?.command && advice(state.failure),
      buttons(review(say("Show the solution")), others),
    ];
  const again = button(say("Try again"), () => removeFrom(mistake ?? pathTo(lastNode())[0]), {
    id: "again",
    class: "main",
  });
  return [
    title(mode === "puzzle" ? say("That is not it") : say("Drill failed"), "bad"),
    mistake && paragraph(local(mistake.review.warning)),
    buttons(again, others, review(say("Show the solution"), mistake?.parent)),
  ];
}

export function showPlaying() {
  const { tab, isChoosing, settings, waiting } = state;
  const [isRunning, { node }, { stones }] = [isLive(), state.game, variantNow()];
  const searching = tab === "train" && waiting && title(say("Looking for a position…"));
  fillOrHide($("status"), searching || (isRunning && [tab === "play" ? game() : task(), limitNote()]));
  $("play-form").hidden = tab !== "play" || isRunning;
  $("puzzle-form").hidden = $("drill-form").hidden = tab !== "train" || isRunning;
  $("resume").hidden = !isChoosing;
  $("play-here").hidden = (!node.move && state.game.position === variantNow().start) || Boolean(node.answer?.ending);
  $("drill-form").stones.placeholder = `${Math.min(5, stones)}v${Math.min(4, stones)}`;
  const level = (value, text) =>
    html(
      "label",
      {},
      html("input", { type: "radio", name: "level", value, checked: value === 2 && "" }),
      html("span", {}, text),
    );
  fill(
    $("levels"),
    html("legend", {}, say("The opponent's level")),
    settings.levels.map((each) => level(each, String(each))),
    level("", say("perfect")),
  );
}

export function connectPlaying() {
  const onSubmit = (form, action) => {
    $(form).onsubmit = (event) => {
      event.preventDefault();
      action(Object.fromEntries(new FormData($(form))), event.submitter);
    };
  };
  $("resume").onclick = single(() => switchTab(state.tab));
  onSubmit("play-form", ({ opponent, level, hints }, submitter) => {
    const { position, node } = state.game;
    const start = submitter === $("play-here") && { position, moves: movesTo(node).join(), opening: node.ply };
    startGame({ ...start, mode: "play", opponent, level: opponent && level, hints: Boolean(hints) });
  });
  onSubmit("puzzle-form", (fields) => startTask("puzzle", fields));
  onSubmit("drill-form", ({ stones, goal }) =>
    startTask("drill", { stones: stones.trim() || $("drill-form").stones.placeholder, goal }),
  );
}
