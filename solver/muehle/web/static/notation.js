// Positions and moves, exactly as the server writes them. Only the server knows the rules and other notations.

export function readPosition(text) {
  const [turn, ...fields] = text.split(":");
  const [white, black, hands] = fields.map((field) => field.slice(1).split(",").filter(Boolean));
  const stones = new Map([...white.map((point) => [point, "W"]), ...black.map((point) => [point, "B"])]);
  return { turn, stones, hands: hands.map(Number) };
}

export function writePosition({ turn, stones, hands }) {
  const points = (side) => [...stones.keys()].filter((point) => stones.get(point) === side).sort();
  return `${turn}:W${points("W")}:B${points("B")}:H${hands}`;
}

export const opposite = (side) => (side === "W" ? "B" : "W");

/** List the points of a move, in the order in which they are clicked. A pass has none. */
export const pointsOf = (move) => move.match(/[a-wyz]\d/g) ?? [];

/** List a move's points without its captures: where the stone comes from, if it is not placed, and where it goes. */
export const pathOf = (move) => pointsOf(move.split("x")[0]);

export function afterMove({ turn, stones, hands }, move) {
  const [path, after] = [pathOf(move), new Map(stones)];
  for (const point of pointsOf(move)) after.delete(point);
  if (path.length) after.set(path.at(-1), turn);
  const placed = (side) => Number(path.length === 1 && side === turn);
  return { turn: opposite(turn), stones: after, hands: [hands[0] - placed("W"), hands[1] - placed("B")] };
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

/** The mark that follows a move, by its verdict. */
export const MARKS = { mistake: "?", slower: "?!" };
