// The tab Import: pasted text, files, and the list of all games.

import { addGame, removeGames, show, startGame, whenLoaded } from "./actions.js";
import * as api from "./api.js";
import { $, button, fillOrHide, html, single } from "./dom.js";
import { hasPlayers, playerName, shownResult, variantNow } from "./game.js";
import { save } from "./storage.js";
import { state, update, variantNamed } from "./store.js";
import { lineOf } from "./tree.js";
import { beginStep } from "./undoing.js";
import { local, say, sayProblem } from "./words.js";

/** Add the games that have a legal move, or a start and no fault. The faults of the others are shown. */
function accept(games) {
  const hasContent = ({ variant, moves, faults }) => variant && (moves || !faults.length);
  const refusal = ({ faults }, index) => ({
    words: () =>
      `${games.length > 1 ? `${say("Game {number}", { number: index + 1 })}: ` : ""}${sayProblem(faults[0])}`,
  });
  const refused = games.flatMap((game, index) => (hasContent(game) ? [] : refusal(game, index)));
  const [sound, alert] = [games.filter(hasContent), refused.length ? refused : null];
  if (!sound.length) return update({ alert });
  beginStep("import");
  const added = sound.map((game) => addGame({ ...game, isImported: true }));
  show(added[0], { tab: added.length > 1 ? "import" : "analyse", alert });
}

function gameRow(game) {
  const { id, mode, faults, isCutShort, tree, variant } = game;
  const moves = lineOf(tree).map(({ move }) => move);
  const task = { puzzle: say("Puzzle"), drill: say("Endgame drill") }[mode];
  const players = hasPlayers(game) && `${playerName("W", game)} – ${playerName("B", game)}`;
  const beginning = moves.slice(0, 6).join(" ");
  const title = task || players || beginning || say("Position");
  const facts = [
    shownResult(game),
    moves.length && say("plies: {count}", { count: moves.length }),
    (faults.length || isCutShort) && say("faulty"),
    local(variantNamed(variant).title),
    title !== beginning && beginning,
  ];
  const isTicked = state.selected.includes(id);
  const others = state.selected.filter((each) => each !== id);
  const tick = () => update({ selected: isTicked ? others : [...others, id] });
  return html(
    "li",
    { "aria-current": game === state.game && "true" },
    button(isTicked ? "☑" : "☐", tick, {
      class: "flat tick",
      role: "checkbox",
      "aria-checked": String(isTicked),
      "aria-label": title,
    }),
    button([html("b", {}, title), html("small", {}, facts.filter(Boolean).join(" · "))], () => show(game), {
      class: "flat open",
    }),
    button("×", () => removeGames([id]), {
      class: "flat remove",
      "aria-label": say("Remove {title}", { title }),
      title: say("Remove {title}", { title }),
    }),
  );
}

function listHeading() {
  const { length: count } = state.selected;
  return html(
    "div",
    { class: "heading" },
    html("h2", {}, say("Your games")),
    count
      ? button(say("Remove the {count} ticked", { count }), () => removeGames(state.selected), { id: "remove-ticked" })
      : button(say("Tick all"), () => update({ selected: state.games.map(({ id }) => id) }), { id: "tick-all" }),
  );
}

export function showImport() {
  const isShown = state.tab === "import" && !state.setup;
  const hasGames = state.games.length > 1 || state.game.tree.children.length;
  $("paste-form").hidden = !isShown;
  fillOrHide(
    $("games"),
    isShown && hasGames && [listHeading(), html("ul", {}, state.games.map(gameRow))],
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
