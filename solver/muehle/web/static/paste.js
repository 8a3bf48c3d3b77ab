// Pasted text, and the list of its games.

import * as api from "./api.js";
import { $, fill, html } from "./dom.js";
import { startGame, whenLoaded } from "./game.js";
import { onChange, state, update } from "./state.js";
import { writeTree } from "./tree.js";
import { say } from "./words.js";

/** Tell whether a pasted game may replace the one on the board. It needs a legal move, or a start and no faults. */
const hasContent = ({ variant, moves, faults }) => variant && (moves || !faults.length);

/**
 * Copy the game on the board into the list of pasted games, so that its variations are there when it is chosen again.
 */
function keepShown() {
  const shown = state.games[state.gameNumber];
  if (shown) Object.assign(shown, { moves: writeTree(state.tree), tags: state.tags });
}

function choose(gameNumber) {
  const game = state.games[gameNumber];
  if (hasContent(game)) startGame(game, { gameNumber });
  else update({ alert: { faults: game.faults.map((text) => ({ text })), notices: [] } });
}

function accept(games) {
  update({ games: games.map((game) => ({ ...game, id: Math.random() })), gameNumber: -1 });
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
  onChange(keepShown);
  $("games").onchange = ({ target }) => choose(target.selectedIndex);
  $("paste-form").onsubmit = (event) => {
    event.preventDefault();
    whenLoaded(api.read(state.variant.name, $("paste").value), accept);
  };
}
