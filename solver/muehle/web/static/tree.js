// A game as a tree. A node is a move, and the root stands for the start. A node's first child continues its line, and
// the others begin variations.

const newTree = () => ({ move: null, parent: null, children: [], ply: 0 });

function add(parent, move) {
  parent.children.push({ move, parent, children: [], ply: parent.ply + 1 });
  return parent.children.at(-1);
}

/** Return the node for `move` after `parent`. It is added unless it is there already. */
export const childOf = (parent, move) => parent.children.find((child) => child.move === move) ?? add(parent, move);

/**
 * Return a node that repeats this move as a variation. That is how PGN goes on from the end of a game without making
 * the game longer.
 */
export const twinOf = (node) =>
  node.parent.children.find((other) => other !== node && other.move === node.move) ?? add(node.parent, node.move);

/** List the nodes from the first move up to `node`. */
export function pathTo(node) {
  const path = [];
  for (; node.parent; node = node.parent) path.push(node);
  return path.reverse();
}

export const movesTo = (node) => pathTo(node).map(({ move }) => move);

export function endOf(node) {
  while (node.children.length) node = node.children[0];
  return node;
}

/** List the nodes of the whole line that `node` is on. */
export const lineOf = (node) => pathTo(endOf(node));

/** List the first moves of the variations that `node` is in, the outermost first. On the main line there are none. */
export const branchesOf = (node) => pathTo(node).filter((each) => each !== each.parent.children[0]);

export function remove(node) {
  node.parent.children = node.parent.children.filter((child) => child !== node);
}

export function promote(node) {
  for (const branch of branchesOf(node)) {
    remove(branch);
    branch.parent.children.unshift(branch);
  }
}

/** Pair each child of `node` with the same move after `other`, if that has one. A twin needs a twin. */
function pairedChildren(node, other) {
  const unmatched = [...other.children];
  return node.children.map((child) => {
    const index = unmatched.findIndex(({ move }) => move === child.move);
    return [child, index < 0 ? null : unmatched.splice(index, 1)[0]];
  });
}

/** Add to the moves after `node` all that follow `other` and that it lacks. Its own lines keep their rank. */
export function merge(node, other) {
  for (const [child, own] of pairedChildren(other, node)) merge(own ?? add(node, child.move), child);
}

/** Map each node of `tree` to the same move in `other`. The result is null if that lacks one of them. */
export function counterparts(tree, other) {
  const found = new Map([[tree, other]]);
  for (const [node, same] of found) {
    if (!same) return null;
    for (const pair of pairedChildren(node, same)) found.set(...pair);
  }
  return found;
}

/** Yield the nodes after `from` in the order of PGN, with "(" and ")" around each variation. */
export function* written(from) {
  for (let node = from; node.children.length; node = node.children[0]) {
    const [main, ...others] = node.children;
    yield main;
    for (const other of others) yield* ["(", other, ...written(other), ")"];
  }
}

export const nodesOf = (tree) => [...written(tree)].filter(({ move }) => move);

/** Write a tree as text for a link, like "d6,f4(b4,a1)d2". */
export const writeTree = (tree) =>
  [...written(tree)]
    .map((item) => item.move ?? item)
    .join()
    .replace(/,*([()]),*/g, "$1");

/** Build a tree from moves that the server has checked, with or without move numbers. */
export function readTree(text) {
  const [tree, open] = [newTree(), []];
  let node = tree;
  for (const word of text.match(/[()]|[a-z][\w-]+/g) ?? []) {
    if (word === "(") open.push(node);
    node = word === "(" ? node.parent : word === ")" ? open.pop() : add(node, word);
  }
  return tree;
}
