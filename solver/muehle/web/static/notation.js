// Positions and moves, exactly as the server writes them. Only the server knows the rules and other notations.

/**
 * Read a position into its `turn`, `hands`, `quiet` plies so far and `stones`. Those map a point to a stone's side and
 * a name, which the stone keeps as it moves.
 */
export function readPosition(text) {
  const [turn, ...fields] = text.split(":");
  const [white, black, hands] = fields.map((field) => field.slice(1).split(",").filter(Boolean));
  const of = (side, points) => points.map((point) => [point, side + point]);
  const quiet = Number(text.match(/:Q(\d+)/)?.[1] ?? 0);
  return { turn, stones: new Map([...of("W", white), ...of("B", black)]), hands: hands.map(Number), quiet };
}

export const sideOn = (stones, point) => stones.get(point)?.[0];

export const pointsHeld = (stones, side) => [...stones.keys()].filter((point) => sideOn(stones, point) === side).sort();

export const writePosition = ({ turn, stones, hands, quiet }) =>
  `${turn}:W${pointsHeld(stones, "W")}:B${pointsHeld(stones, "B")}:H${hands}:Q${quiet}`;

export const opposite = (side) => (side === "W" ? "B" : "W");

/** List the points of a move, in the order in which they are clicked. A pass has none. */
export const pointsOf = (move) => move.match(/[a-wyz]\d/g) ?? [];

/** List a move's points without its captures: where the stone comes from, if it is not placed, and where it goes. */
export const pathOf = (move) => pointsOf(move.split("x")[0]);

/** Make the position after a move, which is the game's `ply` of that number. */
export function afterMove({ turn, stones, hands, quiet }, move, ply) {
  const [path, after] = [pathOf(move), new Map(stones)];
  for (const point of pointsOf(move)) after.delete(point);
  if (path.length) after.set(path.at(-1), stones.get(path[0]) ?? turn + ply);
  const placed = (side) => Number(path.length === 1 && side === turn);
  return {
    turn: opposite(turn),
    stones: after,
    hands: [hands[0] - placed("W"), hands[1] - placed("B")],
    quiet: path.length === 1 || move.includes("x") ? 0 : quiet + 1,
  };
}

/**
 * List the points that can be clicked next to make `move`, or return null if `chosen` does not begin it. Captures can
 * be clicked in any order.
 */
export function nextPoints(move, chosen) {
  const path = pathOf(move);
  const captures = pointsOf(move).slice(path.length);
  const fits = (point, index) => (index < path.length ? path[index] === point : captures.includes(point));
  if (!chosen.every(fits)) return null;
  return chosen.length < path.length ? [path[chosen.length]] : captures.filter((point) => !chosen.includes(point));
}

/** Write the number of the move that ends after this many plies, like "12." for White's and "12…" for Black's. */
export const moveNumber = (plies) => `${Math.ceil(plies / 2)}${plies % 2 ? "." : "…"}`;
