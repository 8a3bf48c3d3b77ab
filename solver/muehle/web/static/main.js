// The page's entry point. Every change of the state draws the page again.

import { addGame, show, whenLoaded } from "./actions.js";
import { showAnalysis } from "./analysis.js";
import * as api from "./api.js";
import { isBusy, startAsking } from "./asking.js";
import { showCourse } from "./course.js";
import { $ } from "./dom.js";
import { connectEditor, showEditor } from "./editor.js";
import { connectBoard, showBoard } from "./entering.js";
import { connectFrame, showAlert, showFrame } from "./frame.js";
import { isEditing, isLive, tabOf } from "./game.js";
import { connectImport, showImport } from "./import.js";
import { readLink } from "./link.js";
import { connectPlaying, showPlaying } from "./playing.js";
import { showRecord } from "./record.js";
import { gameWith, onChange, restore, state, update, variantNamed } from "./store.js";
import { chooseLanguage, showWords } from "./words.js";

const PARTS = [showWords, showFrame, showAnalysis, showPlaying, showImport, showEditor, showRecord, showCourse];

function draw() {
  showAlert();
  if (!state.game) return;
  const focused = document.activeElement;
  for (const part of PARTS) part();
  if (!isEditing()) showBoard();
  // If the keyboard's place has gone, it goes on from where the user's next step is.
  if (!focused.checkVisibility()) $(isLive() || isEditing() ? "board" : "panel").focus({ preventScroll: true });
  document.querySelector("main").setAttribute("aria-busy", isBusy());
}

/** Choose the variant that `muehle serve` was given, else `nine` if it has tables, else the last that has. */
function usualVariant() {
  const nine = variantNamed("nine");
  return (
    variantNamed(state.settings.variant) ?? (nine.files ? nine : state.variants.findLast(({ files }) => files)) ?? nine
  );
}

/** Show the game that the browser's history or the link names. The game of any other link joins the list. */
async function openLocation(isReload) {
  const [link, query, id] = [readLink(), location.search, history.state?.id];
  const known = gameWith(id) ?? state.games.find((game) => game.link === query);
  if (known) return show(known, { tab: isReload && id ? state.tab : tabOf(known) });
  const variant = variantNamed(link.variant) ?? usualVariant();
  const emptyBoard = (problem) => ({ variant, faults: [problem], isCutShort: true });
  await whenLoaded(api.tree(link.variant || variant.name, link.game).catch(emptyBoard), (facts) => {
    // A faulty link stays in the URL as it came, so that it can be mended there.
    const game = addGame({ ...facts, id, ...(facts.faults.length ? { faultyLink: query } : link.facts) });
    game.node = link.nodeIn(game.tree) ?? game.node;
    show(game);
  });
}

onChange(draw);
try {
  [state.settings, state.variants] = await Promise.all([api.settings(), api.variants()]);
} catch (problem) {
  update({ alert: [problem] });
}
if (state.settings) {
  state.language = chooseLanguage(readLink().language);
  restore();
  startAsking();
  for (const connect of [connectFrame, connectBoard, connectPlaying, connectImport, connectEditor]) connect();
  addEventListener("popstate", () => openLocation(false));
  await openLocation(true);
}
