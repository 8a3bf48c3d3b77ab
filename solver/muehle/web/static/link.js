// The game lives in the page's URL, so that a link reproduces it and the browser's Back restores it.

import { state } from "./state.js";
import { branchesOf, lineOf, nodesOf, writeTree } from "./tree.js";

export function readLink() {
  const url = new URLSearchParams(location.search);
  const text = (name) => url.get(name) ?? "";
  const choice = (name, choices) => (choices.includes(text(name)) ? text(name) : "");
  const number = (name) => (/^\d+$/.test(text(name)) ? Number(text(name)) : undefined);
  const goal = choice("goal", ["win", "draw"]);
  return {
    variant: text("variant"),
    language: text("lang"),
    game: { position: text("position"), moves: text("moves"), tags: history.state?.tags ?? {} },
    gameNumber: state.games.findIndex(({ id }) => id === history.state?.gameId),
    nodeIn: (tree) => nodesOf(tree)[number("node") - 1] ?? [tree, ...lineOf(tree)][number("ply")],
    play: {
      opponent: choice("opponent", ["white", "black"]),
      level: choice("level", state.settings.levels.map(String)),
      hints: text("values") !== "off",
      task: goal && choice("task", ["puzzle", "drill"]),
      goal,
    },
  };
}

/** Write the game to the URL. Pass `isNewEntry` for a change that loses moves, so that Back brings them back. */
export function writeLink(isNewEntry) {
  const { variant, position, tags, tree, node, opponent, level, hints, task, goal, language } = state;
  const isInVariation = branchesOf(node).length > 0;
  const fields = {
    variant: variant.name,
    position: position === variant.start ? "" : position,
    moves: writeTree(tree),
    ply: !isInVariation && node.children.length ? String(node.ply) : "",
    node: isInVariation ? String(nodesOf(tree).indexOf(node) + 1) : "",
    opponent,
    level,
    values: hints ? "" : "off",
    task,
    goal,
    lang: language,
  };
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();
  try {
    history[isNewEntry ? "pushState" : "replaceState"](
      { tags, gameId: state.games[state.gameNumber]?.id },
      "",
      `?${query.replace(/%2[89C]|%3A/g, decodeURIComponent)}`,
    );
  } catch {
    // Some browsers limit how often the URL may change. The next change catches up.
  }
}
