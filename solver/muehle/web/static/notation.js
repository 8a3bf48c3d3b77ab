// Positions and moves, exactly as the server writes them. The rules and all tolerance are the server's.

export function readPosition(text) {
  const [turn, ...fields] = text.split(":");
  const [white, black, hands] = fields.map((field) => field.slice(1).split(",").filter(Boolean));
  const stones = new Map([...white.map((point) => [point, "W"]), ...black.map((point) => [point, "B"])]);
  return { turn, stones, hands: hands.map(Number), count: Number(text.match(/:Q(\d+)/)?.[1] ?? 0) };
}

export function writePosition({ turn, stones, hands }) {
  const points = (side) => [...stones.keys()].filter((point) => stones.get(point) === side).sort();
  return `${turn}:W${points("W")}:B${points("B")}:H${hands}`;
}

/** The points of a move, in the order in which they are clicked. A pass has none. */
export const pointsOf = (move) => move.match(/[a-z]\d/g) ?? [];

/** The points that can be clicked next to make `move`, or null if `chosen` does not begin it. Captures have no order. */
export function nextPoints(move, chosen) {
  const path = pointsOf(move.split("x")[0]);
  const captures = pointsOf(move).slice(path.length);
  if (!chosen.every((point, index) => (index < path.length ? path[index] === point : captures.includes(point)))) return null;
  return chosen.length < path.length ? [path[chosen.length]] : captures.filter((point) => !chosen.includes(point));
}

export const opposite = (side) => (side === "W" ? "B" : "W");
