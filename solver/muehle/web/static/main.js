// The page's entry point. Every change of the state draws the page again.

import { addGame, show, whenLoaded } from "./actions.js";
import { showAnalysis } from "./analysis.js";
import * as api from "./api.js";
import { isBusy, startAsking } from "./asking.js";
import { showCourse } from "./course.js";
import { connectEditor, showEditor } from "./editor.js";
import { connectBoard, showBoard } from "./entering.js";
import { connectFrame, showAlert, showFrame } from "./frame.js";
import { isEditing, tabOf } from "./game.js";
import { connectImport, showImport } from "./import.js";
import { readLink } from "./link.js";
import { connectPlaying, showPlaying } from "./playing.js";
import { showRecord } from "./record.js";
import { onChange, restore, state, update, variantNamed } from "./store.js";
import { chooseLanguage, showWords } from "./words.js";

const PARTS = [showWords, showFrame, showAnalysis, showPlaying, showImport, showEditor, showRecord, showCourse];

function draw() {
  showAlert();
  if (!state.game) return;
  for (const part of PARTS) part();
  if (!isEditing()) showBoard();
  document.querySelector("main").setAttribute("aria-busy", isBusy());
}

/** Choose the variant that `muehle serve` was given, else Nine Men's Morris if it has tables, else the last that has. */
function usualVariant() {
  const nine = variantNamed("nine");
  return (
    variantNamed(state.settings.variant) ?? (nine.files ? nine : state.variants.findLast(({ files }) => files)) ?? nine
  );
}

/** Show the game that the browser's history names. Any other URL is a link, whose game joins the list. */
async function openLocation(isReload) {
  const known = state.games.find(({ id }) => id === history.state?.id);
  if (known) return show(known, { tab: isReload ? state.tab : tabOf(known) });
  const [link, query] = [readLink(), location.search];
  if (!query && state.games.length) return show(state.games.at(-1));
  const variant = variantNamed(link.variant) ?? usualVariant();
  const emptyBoard = (problem) => ({ variant, faults: [problem], isCutShort: true });
  await whenLoaded(api.tree(link.variant || variant.name, link.game).catch(emptyBoard), (facts) => {
    // A faulty link stays in the URL as it came, so that it can be mended there.
    const game = addGame({ ...facts, ...(facts.faults.length ? { faultyLink: query } : link.play) });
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
