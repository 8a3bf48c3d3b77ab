// The tab Import: pasted text, files, and the list of all games.

import { addGame, keepForUndo, removeGame, show, startGame, whenLoaded } from "./actions.js";
import * as api from "./api.js";
import { $, button, fillOrHide, html, single } from "./dom.js";
import { hasPlayers, playerName, variantNow } from "./game.js";
import { save, state, update, variantNamed } from "./store.js";
import { lineOf } from "./tree.js";
import { local, say, sayProblem } from "./words.js";

/** Add the games that have a legal move, or a start and no fault. The faults of the others are shown. */
function accept(games) {
  const hasContent = ({ variant, moves, faults }) => variant && (moves || !faults.length);
  const refusal = ({ faults }, index) => ({
    words: () =>
      `${games.length > 1 ? `${say("Game {number}", { number: index + 1 })}: ` : ""}${sayProblem(faults[0])}`,
  });
  const refused = games.flatMap((game, index) => (hasContent(game) ? [] : refusal(game, index)));
  const [added, alert] = [games.filter(hasContent).map(addGame), refused.length ? refused : null];
  if (!added.length) return update({ alert });
  keepForUndo();
  show(added[0], { tab: added.length > 1 ? "import" : "analyse", alert });
}

function gameRow(game) {
  const { tags, mode, faults, tree, variant } = game;
  const moves = lineOf(tree).map(({ move }) => move);
  const task = { puzzle: say("Puzzle"), drill: say("Endgame drill") }[mode];
  const players = hasPlayers(game) && `${playerName("W", game)} – ${playerName("B", game)}`;
  const title = task || players || moves.slice(0, 6).join(" ") || say("Position");
  const facts = [
    local(variantNamed(variant).title),
    moves.length && say("plies: {count}", { count: moves.length }),
    tags.Result !== "*" && tags.Result,
    faults.length && say("faulty"),
  ];
  return html(
    "li",
    { "aria-current": game === state.game && "true" },
    button([html("b", {}, title), html("small", {}, facts.filter(Boolean).join(" · "))], () => show(game), {
      class: "flat open",
    }),
    button("×", () => removeGame(game), {
      class: "flat remove",
      "aria-label": say("Remove {title}", { title }),
      title: say("Remove {title}", { title }),
    }),
  );
}

export function showImport() {
  const isShown = state.tab === "import" && !state.setup;
  const hasGames = state.games.length > 1 || state.game.tree.children.length;
  $("paste-form").hidden = !isShown;
  fillOrHide(
    $("games"),
    isShown && hasGames && [html("h2", {}, say("Your games")), html("ul", {}, state.games.map(gameRow))],
  );
}

export function connectImport() {
  const read = (text) => whenLoaded(api.read(variantNow().name, text), accept);
  $("paste").value = state.pasted;
  $("paste").oninput = ({ target }) => ((state.pasted = target.value), save());
  $("paste-form").onsubmit = (event) => {
    event.preventDefault();
    if (!state.waiting) read($("paste").value);
  };
  $("open-file").onclick = () => $("file").click();
  $("file").onchange = ({ target }) => target.files[0] && read(target.files[0]).then(() => (target.value = ""));
  $("new").onclick = single(() => startGame());
}
