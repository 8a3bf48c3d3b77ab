// Ties the page together: a change of state asks the server, and its answers are drawn.

import * as api from "./api.js";
import { drawBoard } from "./board.js";
import { closeEditor, isEditing, openEditor } from "./editor.js";
import { nextPoints, pointsOf, readPosition } from "./notation.js";
import { $, button, showError, showHistory, showPosition } from "./panel.js";
import { readState, writeState } from "./state.js";
import { say, setLanguage, titleOf } from "./words.js";

const REPLY_DELAY_MS = 350;

let variants = [];
let state = readState();
let shown = null; // the variant, the game so far, and its moves, best first
let chosen = []; // the points of a move that is being entered
let analysed = { key: "" };
let latest = 0; // an answer to an earlier request is dropped

const main = document.querySelector("main");
const setBusy = (busy) => main.setAttribute("aria-busy", busy);
const isBusy = () => main.getAttribute("aria-busy") === "true";

function change(changes, isNewGame = false) {
  state = { ...state, ...changes };
  writeState(state, isNewGame);
  return refresh();
}

const startGame = ({ variant = state.variant, position = "", moves = [] }) =>
  change({ variant, position, moves, ply: moves.length, ...(moves.length && { opponent: "" }) }, true);

const goTo = (ply) => change({ ply: Math.max(0, Math.min(ply, state.moves.length)) });

/** Moves that the history goes on with anyway leave its later part standing, unless the database is playing. */
function play(next) {
  const follows = !state.opponent && next.every((move, index) => state.moves[state.ply + index] === move);
  const moves = follows ? state.moves : [...state.moves.slice(0, state.ply), ...next];
  change({ moves, ply: state.ply + next.length });
}

function showSettings() {
  setLanguage(state.language);
  $("language").value = document.documentElement.lang;
  $("variant").replaceChildren(...variants.map((variant) =>
    new Option(titleOf(variant) + (variant.files ? "" : ` (${say("unsolved")})`), variant.name)));
  $("variant").value = state.variant;
  $("opponent").value = state.opponent;
  $("hints").checked = state.hints;
}

const continuing = (points) => shown.moves.filter(({ move }) => nextPoints(move, points));

function showBoard() {
  const { turn, stones } = readPosition(shown.game.end);
  const candidates = continuing(chosen);
  const choices = new Map(candidates.toReversed().flatMap((entry) =>
    nextPoints(entry.move, chosen).map((point) => [point, entry])));
  const slides = stones.get(chosen[0]) === turn;
  const moved = chosen.filter((point) => (stones.get(point) ?? turn) === turn);
  const capturing = moved.length === (slides ? 2 : 1);
  if (capturing) {
    for (const point of chosen) stones.delete(point);
    stones.set(moved.at(-1), turn);
  }
  const last = chosen.length || !shown.game.moves.length ? [] : pointsOf(shown.game.moves.at(-1));
  drawBoard($("board"), shown.variant.board, { stones, choices, chosen, last, onPoint });
  const isCompact = shown.moves.some(({ plies, quiet_plies }) => plies === null && quiet_plies !== null);
  const legend = candidates[0]?.value ? say(isCompact ? "quietLegend" : "legend") : "";
  $("prompt").textContent = capturing ? say("pickCapture") : slides ? say("pickTarget") : legend;
  // No click on the board can say that a move is complete although it could go on, or that it is a pass.
  const whole = candidates.find(({ move }) => !nextPoints(move, chosen).length);
  if (whole) $("prompt").append(" ", button(say(chosen.length ? "takeNothing" : "pass"), () => isBusy() || play([whole.move])));
}

function onPoint(point) {
  if (isBusy()) return;
  // A click goes on with the move, or begins another, or takes back what was chosen.
  const ways = chosen.includes(point) ? [] : [[...chosen, point], [point]];
  chosen = ways.find((points) => continuing(points).length) ?? [];
  const candidates = continuing(chosen);
  if (chosen.length && candidates.every(({ move }) => !nextPoints(move, chosen).length)) play([candidates[0].move]);
  else showBoard();
}

/** Play the database's move after a short pause, unless the page has moved on by then. */
async function reply(request, asked) {
  const pause = new Promise((resolve) => setTimeout(resolve, REPLY_DELAY_MS));
  const [{ value, reason }] = await Promise.allSettled([api.reply(...asked), pause]);
  if (request !== latest) return;
  if (value) return play([value.move]);
  setBusy(false);
  showError(reason);
}

async function analysis({ variant, position, moves, hints }) {
  if (!hints || !moves.length) return null;
  const key = JSON.stringify([variant, position, moves]);
  if (analysed.key !== key) analysed = { key, result: api.analyse(variant, position, moves).catch(() => null) };
  return analysed.result;
}

async function refresh() {
  const request = ++latest;
  const { variant, position, moves, ply, hints, opponent } = state;
  setBusy(true);
  closeEditor();
  showSettings();
  const asked = [variant, position, moves.slice(0, ply)];
  const [rules, tables] = await Promise.allSettled([api.game(...asked), api.query(...asked)]);
  if (request !== latest) return;
  showError(rules.reason ?? tables.reason);
  const [game, answer] = [rules.value, tables.value];
  if (game) {
    const ranked = hints && answer ? answer.moves : game.legal_moves.map((move) => ({ move }));
    shown = { variant: variants.find(({ name }) => name === game.variant), game, moves: game.result ? [] : ranked };
    chosen = [];
    $("variant").value = game.variant;
    showBoard();
    showPosition(shown.variant.rules, game, hints ? answer : null, shown.moves, (next) => isBusy() || play(next));
    if (answer && !game.result && answer.turn === opponent && ply === moves.length) {
      reply(request, asked);
      return showHistory(state, game.position[0], null, goTo);
    }
  } else if (shown) {
    shown.moves = [];
    $("moves-part").hidden = $("line-part").hidden = true;
    showBoard();
  }
  const firstTurn = game?.position[0] ?? "W";
  showHistory(state, firstTurn, null, goTo);
  setBusy(false);
  const verdicts = await analysis(state);
  if (request === latest && verdicts) showHistory(state, firstTurn, verdicts, goTo);
}

async function paste(event) {
  event.preventDefault();
  try {
    const games = await api.read(state.variant, $("paste").value);
    $("games").replaceChildren(...games.map(({ tags }, index) =>
      new Option([`${say("game")} ${index + 1}`, tags?.White, tags?.Black].filter(Boolean).join(" · "))));
    $("games").hidden = games.length < 2;
    $("games").onchange = () => startGame(games[$("games").selectedIndex]);
    document.activeElement.blur();
    await startGame(games[0]);
  } catch (error) {
    showError(error);
    $("error").scrollIntoView({ block: "nearest" });
  }
}

function setUp() {
  if (!shown) return;
  latest++;
  setBusy(false);
  showError(null);
  const accept = (position) => api.game(state.variant, position, []).then(() => startGame({ position }), showError);
  openEditor(shown.variant, shown.game.end, accept, refresh);
}

function onKey(event) {
  if (isEditing() || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target.matches("input[type=number], textarea, select")) return;
  const id = { Home: "first", ArrowLeft: "back", ArrowRight: "forward", End: "last" }[event.key];
  if (id) {
    event.preventDefault();
    $(id).click();
  } else if (event.key === "Escape" && chosen.length) {
    chosen = [];
    showBoard();
  }
}

/** The state in the URL. Without a variant there, Nine Men's Morris if it has tables, else the largest that has. */
function restore() {
  state = readState();
  const solved = variants.filter(({ files }) => files);
  state.variant ||= (solved.find(({ name }) => name === "nine") ?? solved.at(-1))?.name ?? "nine";
  return refresh();
}

$("first").onclick = () => goTo(0);
$("back").onclick = () => goTo(state.ply - 1);
$("forward").onclick = () => goTo(state.ply + 1);
$("last").onclick = () => goTo(state.moves.length);
$("new").onclick = () => startGame({});
$("setup").onclick = setUp;
$("variant").onchange = ({ target }) => startGame({ variant: target.value });
$("language").onchange = ({ target }) => change({ language: target.value });
$("hints").onchange = ({ target }) => change({ hints: target.checked });
$("opponent").onchange = ({ target }) =>
  change({ opponent: target.value, moves: target.value ? state.moves.slice(0, state.ply) : state.moves });
$("paste-form").onsubmit = paste;
addEventListener("keydown", onKey);
addEventListener("popstate", restore);

setLanguage(state.language);
try {
  variants = await api.variants();
  await restore();
} catch (error) {
  showError(error);
}
