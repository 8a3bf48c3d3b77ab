// Pasted text, and the list of its games.

import * as api from "./api.js";
import { $, fill, html } from "./dom.js";
import { startGame, whenLoaded } from "./game.js";
import { state, update } from "./state.js";
import { writeTree } from "./tree.js";
import { say } from "./words.js";

/** A game that has neither a legal move nor a sound start must not replace the one on the board. */
const hasContent = ({ variant, moves, faults }) => variant && (moves || !faults.length);

function choose(gameNumber) {
  const [shown, game] = [state.games[state.gameNumber], state.games[gameNumber]];
  if (shown) Object.assign(shown, { moves: writeTree(state.tree), tags: state.tags }); // its variations wait for it
  if (hasContent(game)) startGame(game, { gameNumber });
  else update({ alert: { faults: game.faults.map((text) => ({ text })), notices: [] } });
}

function accept(games) {
  update({ games, gameNumber: -1 });
  choose(Math.max(0, games.findIndex(hasContent)));
  const faulty = games.flatMap(({ faults }, index) => (faults.length && index !== state.gameNumber ? [index + 1] : []));
  if (games.length > 1 && faulty.length) {
    const others = {
      words: () =>
        say("These games have faults, which show when you choose them: {numbers}.", { numbers: faulty.join(", ") }),
    };
    update({ alert: { faults: [...(state.alert?.faults ?? []), others], notices: state.alert?.notices ?? [] } });
  }
  if (state.gameNumber >= 0) scrollTo(0, 0);
}

export function showGames() {
  const title = ({ tags, faults }, index) =>
    [say("Game {number}", { number: index + 1 }), tags.White, tags.Black, faults.length && say("faulty")]
      .filter(Boolean)
      .join(" · ");
  fill(
    $("games"),
    state.games.map((game, index) => html("option", {}, title(game, index))),
  );
  $("games").selectedIndex = state.gameNumber;
  $("games").hidden = state.games.length < 2;
}

export function connectPaste() {
  $("games").onchange = ({ target }) => choose(target.selectedIndex);
  $("paste-form").onsubmit = (event) => {
    event.preventDefault();
    whenLoaded(api.read(state.variant.name, $("paste").value), accept);
  };
}
