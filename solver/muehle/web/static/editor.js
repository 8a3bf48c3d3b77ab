// The set-up mode.

import { drawBoard } from "./board.js";
import { readPosition, writePosition } from "./notation.js";
import { $ } from "./panel.js";
import { say } from "./words.js";

export const isEditing = () => !$("editor").hidden;

export function closeEditor() {
  $("editor").hidden = true;
  $("navigation").hidden = $("facts").hidden = false;
}

/** Edit `position`, and hand the result to `onDone`. */
export function openEditor(variant, position, onDone, onCancel) {
  const { turn, stones, hands } = readPosition(position);
  const fields = [$("white-hand"), $("black-hand")];
  const choices = new Map(variant.board.points.map((point) => [point, null]));

  function draw() {
    // A stone put on the board comes out of the hand, if the side would otherwise have too many.
    ["W", "B"].forEach((side, index) => {
      const onBoard = [...stones.values()].filter((stone) => stone === side).length;
      fields[index].max = Math.max(0, variant.rules.stones - onBoard);
    });
    drawBoard($("board"), variant.board, { stones, choices, chosen: [], last: [], onPoint });
  }

  function onPoint(point) {
    if (stones.get(point) === "B") stones.delete(point);
    else stones.set(point, stones.has(point) ? "B" : "W");
    draw();
    fields.forEach((field, index) => (field.value = Math.min(hands[index], field.max)));
  }

  fields.forEach((field, index) => {
    field.value = hands[index];
    field.oninput = () => (hands[index] = Number(field.value));
  });
  $("turn").value = turn;
  $("setup-clear").onclick = () => {
    stones.clear();
    fields.forEach((field, index) => (field.value = hands[index] = 0));
    draw();
  };
  $("setup-cancel").onclick = onCancel;
  $("editor").onsubmit = (event) => {
    event.preventDefault();
    onDone(writePosition({ turn: $("turn").value, stones, hands: fields.map((field) => Number(field.value)) }));
  };
  $("editor").hidden = false;
  $("navigation").hidden = $("facts").hidden = true;
  $("prompt").textContent = say("editing");
  draw();
}
