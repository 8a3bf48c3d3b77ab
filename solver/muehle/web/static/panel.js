// Everything beside the board. Text from outside only ever goes into textContent.

import { opposite, readPosition } from "./notation.js";
import { say, sayValue } from "./words.js";

export const $ = (id) => document.getElementById(id);

function element(name, text = "", className = "") {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

export function button(text, onclick, className) {
  return Object.assign(element("button", text, className), { onclick });
}

/** A button for each move, White's with its number. `skipped` plies come before the first. */
function numbered(moves, skipped, make) {
  return moves.map((move, index) => {
    const [ply, node] = [skipped + index, make(move, index)];
    const number = Math.floor(ply / 2) + 1;
    if (ply % 2 === 0 || index === 0) node.prepend(element("span", ply % 2 ? `${number}…` : `${number}.`, "number"));
    return node;
  });
}

export function showError(error) {
  $("error").hidden = !error;
  if (!error) return;
  if (!error.kind) throw error;
  const [words, command] = $("error").children;
  words.textContent = error.command ? say(error.kind) : `${say(error.kind)} ${error.error ?? ""}`;
  command.textContent = error.command ?? "";
  command.hidden = !error.command;
}

/** What quiet plies promise. While the side to move can only place, that is nothing. */
function progress(rules, turn, hands, quiet) {
  if (hands[Number(turn === "B")] && !rules.slide_while_placing) return "";
  const event = say(rules.mill === "wins" ? "mill" : "capture");
  return `. ${say("progress", hands.some(Boolean) ? say("orPlacement", event) : event, quiet + 1)}`;
}

function verdict(rules, turn, hands, known) {
  if (!known) return say("turn", say(turn));
  if (known.value === "draw") return say(known.repetition ? "repetition" : "drawn");
  const winner = say(known.value === "win" ? turn : opposite(turn));
  if (known.plies === null) return say("winsSomeTime", winner) + progress(rules, turn, hands, known.quiet_plies);
  return known.plies ? say("wins", winner, known.plies) : say("hasWon", winner);
}

/** `answer` is null where values are missing or hidden. `play` takes a list of moves. */
export function showPosition(rules, game, answer, moves, play) {
  const { turn, hands, count } = readPosition(game.end);
  $("verdict").textContent = verdict(rules, turn, hands, game.result ?? answer);
  $("hands").textContent = `${answer && !game.result ? `${say("turn", say(turn))}. ` : ""}${say("hands", ...hands)}`;
  if (rules.move_limit) $("hands").append(" ", say("count", count, rules.move_limit));
  if (count === rules.move_limit) $("verdict").textContent = say("limitReached");
  $("position").textContent = game.end;

  const groups = Map.groupBy(moves, (move) => (move.value ? sayValue(move) : ""));
  $("moves").replaceChildren(...[...groups].flatMap(([words, group]) => {
    const buttons = element("dd");
    buttons.append(...group.map(({ move }) => button(move, () => play([move]))));
    return [element("dt", words, group[0].value), buttons];
  }));
  $("moves-part").hidden = !moves.length;

  const line = game.result ? [] : answer?.line ?? [];
  const skipped = game.moves.length + (game.position[0] === "B");
  $("line").replaceChildren(...numbered(line, skipped, (move, n) => button(move, () => play(line.slice(0, n + 1)))));
  if (line.length && !answer.line_complete) $("line").append(say("lineCut"));
  $("line-part").hidden = !line.length;
}

/** `analysis` may be null. `goTo` takes a number of plies. */
export function showHistory({ moves, ply }, firstTurn, analysis, goTo) {
  $("history").replaceChildren(...numbered(moves, Number(firstTurn === "B"), (move, index) => {
    const { verdict, best, ran_out: ranOut } = analysis?.moves[index] ?? {};
    const node = button(move + ({ mistake: "?", slower: "?!" }[verdict] ?? ""), () => goTo(index + 1), verdict ?? "");
    if (verdict && verdict !== "best") node.title = say(ranOut ? "ranOut" : verdict, best);
    if (index + 1 === ply) node.setAttribute("aria-current", "step");
    return node;
  }));
  const first = analysis?.first_mistake && analysis.moves[analysis.first_mistake - 1];
  const side = first && say(first.ply % 2 ? firstTurn : opposite(firstTurn));
  $("mistake").replaceChildren(
    first ? button(say("firstMistake", side, first.move, first.best), () => goTo(first.ply - 1)) : "",
  );
  $("history-part").hidden = !moves.length;
  $("first").disabled = $("back").disabled = ply === 0;
  $("forward").disabled = $("last").disabled = ply === moves.length;
}
