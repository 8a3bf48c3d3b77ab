// Setting up a position.

import * as api from "./api.js";
import { drawBoard } from "./board.js";
import { $ } from "./dom.js";
import { startGame, whenLoaded } from "./game.js";
import { writePosition } from "./notation.js";
import { positionAt, state, update } from "./state.js";

const HANDS = [$("white-hand"), $("black-hand")];

const edit = (changes) => update({ setup: { ...state.setup, ...changes }, alert: null });

/**
 * Change a clicked point to white, black or empty in turn. A new stone comes out of the hand if its side would
 * otherwise have too many.
 */
function onPoint(point) {
  const stones = new Map(state.setup.stones);
  if (stones.get(point) === "B") stones.delete(point);
  else stones.set(point, stones.has(point) ? "B" : "W");
  const left = (side) => state.variant.stones - [...stones.values()].filter((stone) => stone === side).length;
  const hands = ["W", "B"].map((side, index) => Math.max(0, Math.min(state.setup.wanted[index], left(side))));
  edit({ stones, hands });
}

export function showEditor() {
  document.body.classList.toggle("editing", Boolean(state.setup));
  $("editor").hidden = !state.setup;
  $("variant").disabled = Boolean(state.setup);
  if (!state.setup) return;
  const { turn, stones, hands } = state.setup;
  const choices = new Map(state.variant.board.points.map((point) => [point, null]));
  drawBoard(state.variant.board, { stones, choices, chosen: [], last: [], onPoint, takesDoubleClicks: true });
  $("turn").value = turn;
  for (const [index, field] of HANDS.entries()) if (field !== document.activeElement) field.value = hands[index];
}

export const startFrom = (position) =>
  whenLoaded(api.tree(state.variant.name, { position: writePosition(position) }), startGame);

export function connectEditor() {
  $("setup").onclick = () => {
    const position = positionAt(state.node);
    update({
      setup: state.draft ?? { ...position, wanted: position.hands },
      draft: null,
      chosen: [],
      hint: null,
      alert: null,
    });
    scrollTo(0, 0);
  };
  $("turn").onchange = ({ target }) => edit({ turn: target.value });
  for (const field of HANDS) {
    field.oninput = () => {
      const hands = HANDS.map(({ value }) => Math.max(0, Math.trunc(value)));
      edit({ hands, wanted: hands });
    };
  }
  $("setup-clear").onclick = () => edit({ stones: new Map(), hands: [0, 0], wanted: [0, 0] });
  $("setup-cancel").onclick = () => update({ setup: null, alert: null });
  $("editor").onsubmit = (event) => {
    event.preventDefault();
    startFrom(state.setup);
  };
}
