// What stands around every tab: the header, the tabs themselves, the toolbar, the two dialogs, the alert and the keys.

import { commit, goTo, redo, startGame, switchTab, undo, whenLoaded } from "./actions.js";
import { advice } from "./analysis.js";
import * as api from "./api.js";
import { $, button, buttons, fill, fillOrHide, html, isNewIn, paragraph, scrollToPanel } from "./dom.js";
import { newSetup } from "./editor.js";
import { answerAt, isEditing, playerName, shownResult, showsValues, variantNow } from "./game.js";
import { queryNow } from "./link.js";
import { named } from "./record.js";
import { state, update } from "./store.js";
import { endOf, writeTree } from "./tree.js";
import { local, say } from "./words.js";

const TABS = ["analyse", "play", "train", "import"];
const STEPS = {
  first: ["Home", ({ parent }) => parent && state.game.tree],
  back: ["ArrowLeft", ({ parent }) => parent],
  forward: ["ArrowRight", ({ children }) => children[0]],
  last: ["End", (node) => node.children.length && endOf(node)],
};
const LANGUAGE_NAMES = { en: "English", de: "Deutsch" };

const otherLanguage = () => (state.language === "en" ? "de" : "en");
const stepFrom = (name) => !isEditing() && STEPS[name][1](state.game.node);

function progressOf({ solved, tables, files }) {
  if (solved === tables) return say("solved");
  return files ? say("{solved} of {tables} tables", { solved, tables }) : say("not solved");
}

const dialog = (id, title, ...content) =>
  fill(
    $(id),
    html(
      "div",
      {},
      html(
        "div",
        { class: "heading" },
        html("h2", {}, title),
        button("×", () => $(id).close(), { class: "flat", "aria-label": say("Close") }),
      ),
      content,
    ),
  );

function showVariants() {
  const current = variantNow();
  const choose = (variant) => {
    $("variants").close();
    const setup = isEditing() ? newSetup(variant.name, variant.start) : null;
    if (variant.name !== current.name) startGame({ variant }, { tab: state.tab, setup });
  };
  const item = (variant) =>
    button([html("b", {}, local(variant.title)), html("small", {}, progressOf(variant))], () => choose(variant), {
      class: "flat",
      "data-variant": variant.name,
      "aria-current": variant.name === current.name && "true",
    });
  dialog(
    "variants",
    say("Variant"),
    html("div", { class: "menu" }, state.variants.map(item)),
    paragraph(local(current.rules), "rules"),
  );
}

function download() {
  const { variant, position, tree, tags, opponent } = state.game;
  const players = opponent && { White: playerName("W"), Black: playerName("B") };
  whenLoaded(api.pgn(variant, { position, moves: writeTree(tree), tags: { ...players, ...tags } }), ({ pgn }) => {
    const href = URL.createObjectURL(new Blob([pgn], { type: "application/x-chess-pgn" }));
    Object.assign(document.createElement("a"), { href, download: `${variant}.pgn` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
  $("sharing").close();
}

function showSharing() {
  // The clipboard is only there on a secure address. Elsewhere the text can still be selected.
  const copy = (text) =>
    navigator.clipboard &&
    button(say("Copy"), () => navigator.clipboard.writeText(text).then(() => $("sharing").close()));
  const field = (id, label, text) =>
    text && [html("h3", {}, label), html("div", { class: "heading" }, html("code", { id }, text), copy(text))];
  dialog(
    "sharing",
    say("Share"),
    field("link", say("A link to this game"), location.origin + location.pathname + queryNow()),
    field("position", say("Position"), state.game.node.answer?.position),
    buttons(button(say("Download PGN"), download, { id: "download", class: "main" })),
  );
}

/** Tell a screen reader what has happened on the board. */
function announcement() {
  const [{ node }, answer] = [state.game, answerAt()];
  const value = answer?.verdict && (showsValues() || answer.ending) && local(answer.verdict);
  return (
    answer &&
    [node.move && `${named(node)}.`, local(answer.facts), value, $("prompt").firstChild?.textContent]
      .filter(Boolean)
      .join(" ")
  );
}

/** Give the game's result, or the warning that it is cut short. A small screen has no room for the record's heading. */
function standing() {
  const result = shownResult();
  if (state.game.isCutShort) return html("b", { class: "bad" }, say("The game is cut short."));
  return result && html("b", {}, `${playerName("W")} – ${playerName("B")} · ${result}`);
}

export function showFrame() {
  fillOrHide($("standing"), !isEditing() && standing());
  fill($("variant"), local(variantNow().title));
  fill($("language"), otherLanguage().toUpperCase());
  Object.assign($("language"), {
    lang: otherLanguage(),
    title: LANGUAGE_NAMES[otherLanguage()],
    ariaLabel: LANGUAGE_NAMES[otherLanguage()],
  });
  for (const tab of TABS) $(`tab-${tab}`).setAttribute("aria-current", tab === state.tab);
  $("panel").className = state.tab;
  if (isNewIn($("panel"), [state.tab, state.game.id, isEditing(), state.isChoosing].join())) scrollToPanel();
  // A button that is switched off keeps its place and the focus, so that the others never move under the pointer.
  for (const name of Object.keys(STEPS)) $(name).setAttribute("aria-disabled", !stepFrom(name));
  $("undo").classList.toggle("absent", !state.undos.length);
  $("redo").classList.toggle("absent", !state.redos.length);
  showVariants();
  showSharing();
  queueMicrotask(() => fill($("announcement"), announcement()));
}

export function showAlert() {
  $("alert").hidden = !state.alert;
  $("alert").classList.toggle("notice", Boolean(state.alert?.every(({ isNotice }) => isNotice)));
  fill($("alert-text"), state.alert?.map(advice));
  if (isNewIn($("alert"), state.alert) && state.alert) scrollToPanel();
}

function onKey(event) {
  const { key, target, altKey, shiftKey } = event;
  const isCommand = event.ctrlKey || event.metaKey;
  if (
    !state.game ||
    altKey ||
    document.querySelector("dialog[open]") ||
    target.matches("textarea, input:not([type=radio], [type=checkbox])")
  )
    return;
  const step =
    !isCommand && !target.matches("[type=radio]") && Object.keys(STEPS).find((name) => STEPS[name][0] === key);
  if (isCommand && ["z", "y"].includes(key.toLowerCase())) (shiftKey || key === "y" ? redo : undo)();
  else if (key === "Escape") update({ chosen: [], hint: null, alert: null, isChoosing: false });
  else if (step) $(step).click();
  else return;
  event.preventDefault();
}

export function connectFrame() {
  for (const tab of TABS) $(`tab-${tab}`).onclick = () => switchTab(tab);
  for (const name of Object.keys(STEPS)) $(name).onclick = () => stepFrom(name) && goTo(stepFrom(name));
  $("undo").onclick = undo;
  $("redo").onclick = redo;
  $("language").onclick = () => commit({ language: otherLanguage(), chosen: state.chosen, alert: state.alert });
  $("alert-close").onclick = () => update({ alert: null });
  for (const [opener, box] of [
    [$("variant"), $("variants")],
    [$("share"), $("sharing")],
  ]) {
    opener.onclick = () => box.showModal();
    box.onclick = ({ target, detail }) => target === box && detail < 2 && box.close();
  }
  addEventListener("keydown", onKey);
  // The second half of a double click must not choose in a form that the first has opened.
  $("panel").onclick = (event) => {
    if (event.detail > 1 && event.target.type === "radio") event.preventDefault();
  };
  // What the mouse has clicked must not keep the focus, or Space would click whatever stands there by then.
  addEventListener(
    "click",
    ({ detail }) => detail && document.activeElement.closest("button, [data-point]")?.blur(),
    true,
  );
}
