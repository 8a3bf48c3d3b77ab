// The page's entry point. Every change of the state draws the page again.

import { addGame, followOtherTabs, show, whenLoaded } from "./actions.js";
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
import { restore } from "./storage.js";
import { gameWith, newGame, onChange, state, update, variantNamed } from "./store.js";
import { counterparts, endOf, lineOf } from "./tree.js";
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

/** Tell whether a game of the list is the one that a link was made of. It may have gained variations since. */
function isOriginOf(linked, game) {
  const facts = ({ variant, position, tags, isCutShort, tree }) =>
    [variant, position, tags.Result ?? "*", isCutShort, ...lineOf(tree).map(({ move }) => move)].join();
  const play = ({ mode, opponent, level, goal, hints }) => (mode ? [mode, opponent, level, goal, hints].join() : "");
  const isPlayedAlike = play(linked) === play(game) || (!linked.mode && linked.tree.children.length > 0);
  return facts(linked) === facts(game) && isPlayedAlike && Boolean(counterparts(linked.tree, game.tree));
}

/** Show the game that the browser's history or the link names. The game of any other link joins the list. */
async function openLocation(isReload) {
  const [link, query, id] = [readLink(), location.search, history.state?.id];
  const known = gameWith(id) ?? state.games.find(({ faultyLink }) => faultyLink === query);
  if (known) return show(known, { tab: isReload && id ? state.tab : tabOf(known) });
  const variant = variantNamed(link.variant) ?? usualVariant();
  const emptyBoard = (problem) => ({ variant, faults: [problem], isCutShort: true });
  await whenLoaded(api.tree(link.variant || variant.name, link.game).catch(emptyBoard), (facts) => {
    // A faulty link stays in the URL as it came, so that it can be mended there.
    const all = { ...facts, id, ...(facts.faults.length ? { faultyLink: query } : link.facts) };
    const linked = newGame({ ...all, variant: facts.variant.name });
    const own = !linked.faultyLink && state.games.findLast((game) => isOriginOf(linked, game));
    const game = own || addGame(all);
    game.node = counterparts(linked.tree, game.tree).get(link.nodeIn(linked.tree) ?? endOf(linked.tree));
    show(game, { tab: tabOf(linked) });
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
  for (const event of ["storage", "focus", "pageshow"]) addEventListener(event, followOtherTabs);
  await openLocation(true);
}
