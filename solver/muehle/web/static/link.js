// The page's URL is a link to the game on the board. An entry of the browser's history only names a game of the list.

import { isLive } from "./game.js";
import { gameWith, state, variantNamed } from "./store.js";
import { branchesOf, lineOf, nodesOf, writeTree } from "./tree.js";

const ENDINGS = ["resignation", "agreement", "cut-short"];

export function readLink() {
  const url = new URLSearchParams(location.search);
  const text = (name) => url.get(name) ?? "";
  const choice = (name, choices) => (choices.includes(text(name)) ? text(name) : "");
  const number = (name) => (/^\d+$/.test(text(name)) ? Number(text(name)) : undefined);
  const [goal, opponent] = [choice("goal", ["win", "draw"]), choice("opponent", ["white", "black"])];
  const hints = text("values") !== "off";
  const mode = (goal && opponent && choice("task", ["puzzle", "drill"])) || (opponent || !hints ? "play" : "");
  const level = mode === "play" ? choice("level", state.settings.levels.map(String)) : "";
  const [result, ending] = [choice("result", ["1-0", "0-1", "1/2-1/2"]), choice("ending", ENDINGS)];
  const isCutShort = ending === "cut-short";
  const tags = isCutShort ? { CutShort: "the rest could not be read." } : result ? { Result: result } : {};
  const declared = result && !isCutShort ? ending : "";
  return {
    variant: text("variant"),
    language: text("lang"),
    game: { position: text("position"), moves: text("moves") },
    nodeIn: (tree) => nodesOf(tree)[number("node") - 1] ?? [tree, ...lineOf(tree)][number("ply")],
    facts: { mode, opponent, level, goal, hints, tags, isCutShort, declared, opening: number("opening") ?? 0 },
  };
}

/** Write the query of the link that opens the game as it is shown. */
export function queryNow() {
  const { variant, position, tree, node, mode, opponent, level, hints, goal, tags, declared, isCutShort } = state.game;
  const isInVariation = branchesOf(node).length > 0;
  const fields = {
    variant,
    position: position === variantNamed(variant).start ? "" : position,
    moves: writeTree(tree),
    ply: !isInVariation && node.children.length ? String(node.ply) : "",
    node: isInVariation ? String(nodesOf(tree).indexOf(node) + 1) : "",
    ...(isLive() && { opponent, level, values: hints ? "" : "off", task: mode === "play" ? "" : mode, goal }),
    opening: isLive() && state.game.opening,
    result: tags.Result === "*" ? "" : tags.Result,
    ending: isCutShort ? "cut-short" : declared,
    lang: state.language,
  };
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();
  return `?${query.replace(/%2[89C]|%3A/g, decodeURIComponent)}`;
}

/** Write the link to the URL. Each game gets an entry of its own in the browser's history. */
export function writeLink() {
  const [{ id, faultyLink }, before] = [state.game, history.state?.id];
  const isNewEntry = before !== id && gameWith(before);
  try {
    history[isNewEntry ? "pushState" : "replaceState"]({ id }, "", faultyLink ?? queryNow());
  } catch {
    // Some browsers limit how often the URL may change. The next change catches up.
  }
}
