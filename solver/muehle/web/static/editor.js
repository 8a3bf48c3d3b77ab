// Setting up a position. The set-up is plain data, so that it is saved like the games.

import { commit, startGame, whenLoaded } from "./actions.js";
import * as api from "./api.js";
import { drawBoard, drawPlayers } from "./board.js";
import { $, fill, fillOrHide, single } from "./dom.js";
import { isEditing, positionAt, variantNow } from "./game.js";
import { pointsHeld, readPosition, sideOn, writePosition } from "./notation.js";
import { state } from "./store.js";
import { beginStep } from "./undoing.js";
import { say, sideName } from "./words.js";

const form = $("editor");

function change(setup) {
  if (setup?.position !== state.setup?.position) beginStep("setup");
  commit({ setup });
}

const edit = (changes, facts = {}) =>
  change({ ...state.setup, ...facts, position: writePosition({ ...readPosition(state.setup.position), ...changes }) });

/** Make the set-up that begins with this position. */
export const newSetup = (variant, position) => ({
  variant,
  position,
  brush: "W",
  keepsHands: readPosition(position).stones.size > 0,
});

/**
 * Put a stone on a point, or take it away. Whoever builds on the empty board wants an endgame, unless the hands have
 * been filled in. Otherwise a new stone comes out of the hand if its side would have too many.
 */
function onPoint(point) {
  const { position, brush, keepsHands } = state.setup;
  const { stones, hands } = readPosition(position);
  if (sideOn(stones, point) === brush) stones.delete(point);
  else stones.set(point, brush + point);
  const room = (side) => (keepsHands ? Math.max(0, variantNow().stones - pointsHeld(stones, side).length) : 0);
  edit({ stones, hands: ["W", "B"].map((side, index) => Math.min(hands[index], room(side))) });
}

export function showEditor() {
  form.hidden = !isEditing();
  if (!isEditing()) return;
  const [variant, position] = [variantNow(), readPosition(state.setup.position)];
  const { turn, stones, hands, quiet } = position;
  const choices = new Map(variant.board.points.map((point) => [point, null]));
  drawBoard(variant.board, { subject: variant.name, stones, choices, onPoint, takesDoubleClicks: true });
  drawPlayers(position, 0, sideName);
  fillOrHide($("prompt"));
  $("quiet").hidden = !variant.limit;
  for (const [name, value] of Object.entries({
    brush: state.setup.brush,
    turn,
    white: hands[0],
    black: hands[1],
    quiet,
  })) {
    if (form[name] !== document.activeElement) form[name].value = value;
  }
  const [white, black] = hands;
  fill(
    $("setup-done"),
    white || black ? say("Done, with {white} and {black} stones in hand", { white, black }) : say("Done"),
  );
}

export function connectEditor() {
  const shown = () => {
    const position = positionAt(state.game.node);
    return writePosition({ ...position, quiet: variantNow().limit ? position.quiet : 0 });
  };
  $("setup").onclick = () => change(newSetup(state.game.variant, shown()));
  form.oninput = ({ target }) => {
    const [white, black, quiet] = ["white", "black", "quiet"].map((name) =>
      Math.min(999, Math.max(0, Math.trunc(form[name].value))),
    );
    const keepsHands = state.setup.keepsHands || ["white", "black"].includes(target.name);
    edit({ turn: form.turn.value, hands: [white, black], quiet }, { brush: form.brush.value, keepsHands });
  };
  $("setup-clear").onclick = () => edit({ stones: new Map(), hands: [0, 0], quiet: 0 });
  $("setup-cancel").onclick = single(() => change(null));
  form.onsubmit = (event) => {
    event.preventDefault();
    const { variant, position } = state.setup;
    if (variant === state.game.variant && position === shown()) commit({ setup: null, tab: "analyse" });
    else if (!state.waiting) whenLoaded(api.tree(variant, { position }), (facts) => startGame(facts, { setup: null }));
  };
}
