// What stands right below the board: where the game is, its value, and what to do next.

import { tryAgain } from "./asking.js";
import { $, button, code, fill, html } from "./dom.js";
import { startFrom } from "./editor.js";
import { cancelMove, isCapturing, wholeMove } from "./entering.js";
import { change, lastOwnMove, play } from "./game.js";
import { MARKS, moveNumber, opposite } from "./notation.js";
import { answerNow, isDatabasesTurn, isReplyDue, pliesTo, positionAt, state, turnAt } from "./state.js";
import { taskInWords } from "./training.js";
import { local, say, sayProblem, sideName } from "./words.js";

function verdictOf({ verdict, ending, problem, wrong_side: wrongSide }) {
  if (ending) return `${local(verdict)}. ${local(ending.reason)}`;
  if (verdict) return local(verdict);
  if (wrongSide) return `${local(wrongSide)}.`;
  if (problem) return problem.command ? say("No value: a table is missing.") : say("No value: a table cannot be read.");
  return say("Values are hidden.");
}

function legendOf({ moves }) {
  if (!moves[0]?.value) return "";
  if (moves[0].value === "draw")
    return say("= draws, and − loses. A percentage is a draw with a trap: the chance that an opponent goes wrong.");
  if (moves.some(({ plies, quiet_plies: quiet }) => plies === null && quiet !== null)) {
    return say("+ wins, = draws, and − loses. A number is the quiet plies before the next capture.");
  }
  return say("+7 wins in 7 plies, = draws, and −8 loses in 8.");
}

const urgent = (text) => html("span", { class: "urgent" }, text);
const calm = (text) => html("span", {}, text);

/** Make the prompt: a sentence on what to do next, and buttons for what cannot be done on the board. */
function prompt(answer) {
  const { chosen, node, hint } = state;
  const failure = state.failure ?? (state.task && state.reviewFailure);
  if (state.setup) return calm(say("Click a point to change it: white, black, empty."));
  if (state.waiting) return calm(say("Working…"));
  if (failure) {
    const reason = failure.command ? say("The database cannot move: a table is missing.") : sayProblem(failure);
    return [urgent(reason), button(say("Try again"), tryAgain)];
  }
  if (!answer) return calm(state.answer && !state.task ? legendOf(state.answer) : "");
  if (isReplyDue()) return calm(say("The database is thinking…"));
  const whole = wholeMove();
  if (chosen.length || isCapturing()) {
    const text = isCapturing() ? say("A mill! Choose the stone to take.") : say("Choose where the stone goes.");
    return [
      hint ? urgent(hint()) : calm(text),
      whole && button(whole.includes("x") ? say("Take no more") : say("Take nothing"), () => play([whole])),
      chosen.length && button(say("Cancel"), cancelMove),
    ];
  }
  if (whole)
    return [
      calm(say("{side} cannot move.", { side: sideName(turnAt(node)) })),
      button(say("Pass"), () => play([whole])),
    ];
  if (hint) return urgent(hint());
  if (isDatabasesTurn(node) && !answer.ending) {
    return [
      calm(say("Here it is the database's turn.")),
      button(say("Let it move"), () => change({ wantsReply: true })),
      button(say("Analyse"), () => change({ opponent: "", task: "", goal: "", hints: true })),
    ];
  }
  if (answer.wrong_side) {
    const [position, turn] = [positionAt(node), opposite(turnAt(node))];
    return button(say("Give {side} the move", { side: sideName(turn) }), () => startFrom({ ...position, turn }), {
      class: "wide",
    });
  }
  if (state.task) return urgent(taskInWords(answer));
  const review = state.hints && node.review;
  if (review?.verdict === "mistake") return urgent([local(review.warning), " ", say("Instead: "), review.best]);
  return calm(legendOf(answer));
}

export function showStatus() {
  const [{ node, failure }, answer] = [state, answerNow()];
  const mark = (state.hints && MARKS[node.review?.verdict]) || "";
  fill($("move-number"), node.move ? `${moveNumber(pliesTo(node))} ${node.move}${mark}` : say("Start"));
  // While an answer is on its way, the last one stays, so that stepping through a game does not flicker.
  for (const id of ["hands", "verdict"]) $(id).classList.toggle("stale", !answer && !failure);
  if (answer || failure) {
    fill($("hands"), answer && !answer.ending && local(answer.facts));
    fill($("verdict"), answer ? verdictOf(answer) : say("No value: the request has failed."));
    fill($("position"), answer?.position);
  }
  fill($("prompt"), prompt(answer));
  $("first").disabled = $("back").disabled = !node.parent;
  $("forward").disabled = $("last").disabled = !node.children.length;
  $("take-back").disabled = !lastOwnMove();
}

/** Make the alert's paragraph for a problem. If it ends with a command that would mend it, that is set as code. */
function inAlert(problem) {
  const [text, { command }] = [sayProblem(problem), problem];
  return html("p", {}, command && text.endsWith(command) ? [text.slice(0, -command.length), code(command)] : text);
}

export function showAlert() {
  const { faults = [], notices = [] } = state.alert ?? {};
  $("alert").hidden = !state.alert;
  $("alert").classList.toggle("notice", !faults.length);
  fill($("alert-text"), [...faults, ...notices].map(inAlert));
}
