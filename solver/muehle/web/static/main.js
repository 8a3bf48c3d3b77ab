// The page's entry point. Every change of the state draws the page again.

import * as api from "./api.js";
import { startAsking } from "./asking.js";
import { connectControls, showControls } from "./controls.js";
import { connectEditor, showEditor } from "./editor.js";
import { showBoard } from "./entering.js";
import { openLink, refuse } from "./game.js";
import { showHistory } from "./history.js";
import { readLink } from "./link.js";
import { connectPaste, showGames } from "./paste.js";
import { showRanking } from "./ranking.js";
import { showReview } from "./review.js";
import { answerNow, isReplyDue, onChange, state, update } from "./state.js";
import { showAlert, showStatus } from "./status.js";
import { connectTraining } from "./training.js";
import { chooseLanguage, showWords } from "./words.js";

function show() {
  showAlert();
  if (!state.variant) return;
  for (const part of [showWords, showControls, showEditor, showStatus, showRanking, showHistory, showReview, showGames])
    part();
  if (!state.setup) showBoard();
  const isBusy = state.waiting || (!state.failure && (!answerNow() || isReplyDue()));
  document.querySelector("main").setAttribute("aria-busy", Boolean(isBusy));
}

onChange(show);
try {
  [state.settings, state.variants] = await Promise.all([api.settings(), api.variants()]);
} catch (problem) {
  refuse(problem);
}
if (state.settings) {
  update({ language: chooseLanguage(readLink().language) });
  startAsking();
  await openLink();
  for (const connect of [connectControls, connectEditor, connectPaste, connectTraining]) connect();
  addEventListener("popstate", openLink);
}
