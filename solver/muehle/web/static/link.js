// The page's URL is a link to the game on the board. An entry of the browser's history only names a game of the list.

import { isLive } from "./game.js";
import { state, variantNamed } from "./store.js";
import { branchesOf, lineOf, nodesOf, writeTree } from "./tree.js";

export function readLink() {
  const url = new URLSearchParams(location.search);
  const text = (name) => url.get(name) ?? "";
  const choice = (name, choices) => (choices.includes(text(name)) ? text(name) : "");
  const number = (name) => (/^\d+$/.test(text(name)) ? Number(text(name)) : undefined);
  const [goal, opponent] = [choice("goal", ["win", "draw"]), choice("opponent", ["white", "black"])];
  const hints = text("values") !== "off";
  const mode = (goal && opponent && choice("task", ["puzzle", "drill"])) || (opponent || !hints ? "play" : "");
  const level = mode === "play" ? choice("level", state.settings.levels.map(String)) : "";
  return {
    variant: text("variant"),
    language: text("lang"),
    game: { position: text("position"), moves: text("moves") },
    nodeIn: (tree) => nodesOf(tree)[number("node") - 1] ?? [tree, ...lineOf(tree)][number("ply")],
    play: { mode, opponent, level, goal, hints },
  };
}

/** Write the query of the link that opens the game as it is shown. */
export function queryNow() {
  const { variant, position, tree, node, mode, opponent, level, hints, goal } = state.game;
  const isInVariation = branchesOf(node).length > 0;
  const fields = {
    variant,
    position: position === variantNamed(variant).start ? "" : position,
    moves: writeTree(tree),
    ply: !isInVariation && node.children.length ? String(node.ply) : "",
    node: isInVariation ? String(nodesOf(tree).indexOf(node) + 1) : "",
    ...(isLive() && { opponent, level, values: hints ? "" : "off", task: mode === "play" ? "" : mode, goal }),
    lang: state.language,
  };
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();
  return `?${query.replace(/%2[89C]|%3A/g, decodeURIComponent)}`;
}

/** Write the link to the URL. Another game gets an entry of its own, so that the browser's Back leads to the last. */
export function writeLink() {
  const [{ id, faultyLink }, before] = [state.game, history.state?.id];
  const isNewEntry = before !== id && state.games.some((game) => game.id === before);
  try {
    history[isNewEntry ? "pushState" : "replaceState"]({ id }, "", faultyLink ?? queryNow());
  } catch {
    // Some browsers limit how often the URL may change. The next change catches up.
  }
}
