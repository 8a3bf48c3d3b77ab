// Puzzles and drills. Both are games against the perfect player with the values hidden, and a goal to keep.

import * as api from "./api.js";
import { $ } from "./dom.js";
import { startGame, whenLoaded } from "./game.js";
import { state, turnAt } from "./state.js";
import { pathTo } from "./tree.js";
import { local, say, sideName } from "./words.js";

function start(task, parameters) {
  const { variant, waiting } = state;
  if (waiting) return;
  whenLoaded(api.ask(variant.name, task, parameters), ({ position, goal }) => {
    const opponent = position[0] === "W" ? "black" : "white";
    startGame({ variant, position }, { task, goal, opponent, hints: false });
    scrollTo(0, 0);
  });
}

/** Say what the task of the puzzle or drill is, or how it is going. */
export function taskInWords({ ending }) {
  const { task, goal, tree, settings } = state;
  const [side, own] = [
    sideName(turnAt(tree)),
    pathTo(state.node).filter(({ parent }) => turnAt(parent) === turnAt(tree)),
  ];
  const mistake = own.find(({ review }) => review?.verdict === "mistake");
  if (mistake) return `${local(mistake.review.warning)} ${say("Take it back, and try again.")}`;
  if (own.some(({ review }) => !review?.verdict)) return say("Working…");
  if (task === "puzzle" && own.length) return say("Solved: {move} is right. You can play on.", { move: own[0].move });
  if (task === "puzzle") {
    return goal === "win"
      ? say("Puzzle: find the only move that wins for {side}.", { side })
      : say("Puzzle: find the only move that holds the draw for {side}.", { side });
  }
  const left = settings.moves_to_hold - own.length;
  const hasReachedGoal = goal === "win" ? ending && ending.result !== "1/2-1/2" : ending || left <= 0;
  if (hasReachedGoal) return say("You have passed the drill.");
  if (ending) return say("You have not passed the drill.");
  return goal === "win"
    ? say("Drill: this position is won. Win it.")
    : say("Drill: hold the draw. Moves to go: {left}.", { left });
}

export function connectTraining() {
  $("puzzle-form").onsubmit = (event) => {
    event.preventDefault();
    start("puzzle", { difficulty: $("difficulty").value });
  };
  $("drill-form").onsubmit = (event) => {
    event.preventDefault();
    start("drill", { stones: $("stones").value.trim() || $("stones").placeholder, goal: $("goal").value });
  };
}
