// The steps of Undo and Redo.
//
// A step has the packed `games` that it puts back, and the ids of the `added` ones that it removes. Its `view` is what
// was shown before the change, and `otherView` what was shown after it. So either way, the change is in sight.

import { exchangeGames, gameWith, isBlank, isSameWork, packed, state } from "./store.js";
import { say } from "./words.js";

const MOST_STEPS = 200;
const NAMES = {
  move: () => say("a move"),
  removal: () => say("the removal of moves"),
  mainLine: () => say("the new main line"),
  result: () => say("the end of the game"),
  newGame: () => say("the new game"),
  import: () => say("the import"),
  games: () => say("the removal of games"),
  setup: () => say("a change to the set-up"),
  change: () => say("a change"),
};
let begun = null;

const viewNow = () => ({ shown: state.game.id, setup: state.setup, tab: state.tab });

/** Note how things stand before a change, which has one of the `NAMES`. */
export function beginStep(what) {
  begun = { what, games: state.games.map(packed), view: viewNow(), blank: isBlank(state.game) && state.game.id };
}

/** Keep what the change that was begun has altered. A blank game is kept too, since leaving it removes it. */
export function finishStep() {
  if (!begun) return;
  const { what, games, view, blank } = begun;
  const isAltered = (game) => game.id === blank || !isSameWork(game, gameWith(game.id) && packed(gameWith(game.id)));
  const added = state.games.map(({ id }) => id).filter((id) => !games.some((game) => game.id === id));
  const step = { what, games: games.filter(isAltered), added, view, otherView: viewNow() };
  [state.undos, state.redos, begun] = [[...state.undos, step].slice(-MOST_STEPS), [], null];
}

const idsOf = ({ games, added }) => [...games.map(({ id }) => id), ...added];

/** Take the last of these steps, and add the way back to the `others`. Return its view, and its name as a function. */
export function takeStep(steps, others) {
  const step = steps.pop();
  const [ids, { what, view, otherView }] = [idsOf(step), step];
  const games = ids.map(gameWith).filter(Boolean).map(packed);
  others.push({ what, games, added: ids.filter((id) => !gameWith(id)), view: otherView, otherView: view });
  exchangeGames(step.games, step.added);
  return { ...view, name: NAMES[what] };
}

/** Drop the steps that would undo another tab's work on the games with these ids. */
export function dropStepsOf(ids) {
  const isSafe = (step) => !idsOf(step).some((id) => ids.includes(id));
  [state.undos, state.redos] = [state.undos.filter(isSafe), state.redos.filter(isSafe)];
}
