// Positions and moves, exactly as the server writes them. The rules and all tolerance are the server's.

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

/** The points of a move, in the order in which they are clicked. */
export const pointsOf = (move) => move.match(/[a-z]\d/g);

export const opposite = (side) => (side === "W" ? "B" : "W");
