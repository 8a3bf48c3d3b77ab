// The state of the page lives in its URL, so that a link reproduces it.

export function readState() {
  const url = new URLSearchParams(location.search);
  const moves = (url.get("moves") ?? "").split(/[,\s]+/).filter(Boolean);
  return {
    variant: url.get("variant") ?? "",
    position: url.get("position") ?? "",
    moves,
    ply: /^\d+$/.test(url.get("ply")) ? Math.min(Number(url.get("ply")), moves.length) : moves.length,
    opponent: ["white", "black"].includes(url.get("opponent")) ? url.get("opponent") : "",
    hints: url.get("values") !== "off",
    language: url.get("lang") ?? "",
  };
}

/** Only a new game gets an entry in the browser's history. */
export function writeState({ variant, position, moves, ply, opponent, hints, language }, isNewGame) {
  const fields = {
    variant, position, moves: moves.join(), ply: ply < moves.length ? String(ply) : "",
    opponent, values: hints ? "" : "off", lang: language,
  };
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();
  history[isNewGame ? "pushState" : "replaceState"](null, "", `?${query.replace(/%2C|%3A/g, decodeURIComponent)}`);
}
