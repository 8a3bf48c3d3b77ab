// The menus, the buttons and the keys that act on the game.

import { $, fill, html, single } from "./dom.js";
import { cancelMove } from "./entering.js";
import {
  backToGame,
  change,
  changeLanguage,
  deleteVariation,
  download,
  goTo,
  makeMainLine,
  newGame,
  step,
  takeBack,
} from "./game.js";
import { levelNow, state, update } from "./state.js";
import { endOf } from "./tree.js";
import { local, say } from "./words.js";

const KEYS = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last" };

function progressOf({ solved, tables, files }) {
  if (solved === tables) return say("solved");
  return files ? say("{solved} of {tables} tables", { solved, tables }) : say("not solved");
}

/** Set a menu's value, but only if it differs, since setting it would disturb a menu that is open. */
function choose(menu, value) {
  if (menu.value !== value) menu.value = value;
}

export function showControls() {
  const { variant, variants, settings } = state;
  const listed = variants.some(({ name }) => name === variant.name) ? variants : [...variants, variant];
  fill(
    $("variant"),
    listed.map((each) => html("option", { value: each.name }, `${local(each.title)} (${progressOf(each)})`)),
  );
  fill(
    $("level"),
    html("option", { value: "" }, say("perfectly")),
    settings.levels.map((level) => html("option", { value: level }, say("at level {level}", { level }))),
  );
  choose($("variant"), variant.name);
  for (const name of ["language", "opponent"]) choose($(name), state[name]);
  choose($("level"), levelNow());
  $("level").disabled = Boolean(state.task);
  $("stones").placeholder = `${Math.min(5, variant.stones)}v${Math.min(4, variant.stones)}`;
  $("hints").checked = state.hints;
  fill($("rules"), local(variant.rules));
}

function onKey(event) {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea");
  if (isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") {
    state.alert = null;
    cancelMove();
  } else if (KEYS[event.key]) {
    event.preventDefault(); // in a menu that has the focus, these keys would choose another entry
    if (!state.setup) $(KEYS[event.key]).click();
  }
}

export function connectControls() {
  $("first").onclick = () => goTo(state.tree);
  $("back").onclick = () => step(false);
  $("forward").onclick = () => step(true);
  $("last").onclick = () => goTo(endOf(state.node));
  $("take-back").onclick = takeBack;
  $("to-game").onclick = backToGame;
  $("promote").onclick = makeMainLine;
  $("delete").onclick = single(deleteVariation);
  $("new").onclick = single(() => (newGame(), scrollTo(0, 0)));
  $("download").onclick = single(download);
  $("to-tools").onclick = () => $("tools").scrollIntoView();
  $("alert-close").onclick = () => update({ alert: null });
  $("variant").onchange = ({ target }) => newGame(state.variants[target.selectedIndex]);
  $("hints").onchange = ({ target }) => change({ hints: target.checked });
  $("level").onchange = ({ target }) => change({ level: target.value, wantsReply: state.wantsReply });
  $("opponent").onchange = ({ target }) => change({ opponent: target.value, wantsReply: true, task: "", goal: "" });
  $("language").onchange = ({ target }) => changeLanguage(target.value);
  addEventListener("keydown", onKey);
  // What the mouse has clicked must not keep the focus, or Space would click whatever stands there by then.
  addEventListener(
    "click",
    ({ detail }) => detail && document.activeElement.closest("button, [data-point]")?.blur(),
    true,
  );
}
