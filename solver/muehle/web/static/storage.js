// Keeping the user's work in the browser.
//
// All tabs share the games. Each is stored under a key of its own, and a tab writes only those that it has changed, so
// it never touches another tab's work. The rest is the tab's own, and so are blank games and any that found no room.

import { exchangeGames, gameWith, isBlank, isSameWork, packed, remember, state, variantNamed } from "./store.js";

const GAME = "muehle-game-";
const TAB = "muehle-tab";
const WHOLE_LIST = "muehle-1"; // where release 1.2 kept all games at once

/** Each shared game by its id, as this tab has last read or written it. */
const shared = new Map();

/** Do something with the browser's storage. The result is null if the browser forbids that, or has no room. */
function attempt(action) {
  try {
    return action() ?? true;
  } catch {
    return null;
  }
}

const read = (storage, key) => attempt(() => JSON.parse(window[storage].getItem(key)) ?? false);
const write = (storage, key, data) => attempt(() => window[storage].setItem(key, JSON.stringify(data)));

/** Store a game for all tabs unless it is there as it is, and tell whether it is there now. */
function share(game) {
  if (JSON.stringify(game) === JSON.stringify(shared.get(game.id))) return true;
  const isStored = write("localStorage", GAME + game.id, { game, variant: variantNamed(game.variant) });
  if (isStored) shared.set(game.id, game);
  return isStored;
}

/** Save the user's work, and return whether all games have found room. */
export function save() {
  const { setup, pasted, undos, redos, tab } = state;
  for (const id of shared.keys()) {
    if (gameWith(id) && !isBlank(gameWith(id))) continue;
    attempt(() => localStorage.removeItem(GAME + id));
    shared.delete(id);
  }
  const own = state.games.filter((game) => isBlank(game) || !share(packed(game)));
  const used = [...own, ...[...undos, ...redos].flatMap(({ games }) => games), ...(setup ? [setup] : [])];
  const variants = [...new Set(used.map(({ variant }) => variant))].map(variantNamed);
  const work = { games: own.map(packed), variants, setup, pasted, tab };
  if (!write("sessionStorage", TAB, { ...work, undos, redos })) write("sessionStorage", TAB, work);
  if (!own.every(isBlank)) return false;
  attempt(() => [localStorage, sessionStorage].forEach((storage) => storage.removeItem(WHOLE_LIST)));
  return true;
}

/** Take over what other tabs have added, changed or removed, and return the ids of those games. */
export function hear() {
  const keys = attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(GAME)));
  if (!keys) return [];
  const found = keys.map((key) => read("localStorage", key)).filter((entry) => entry?.game);
  const news = found.filter(({ game }) => !isSameWork(game, shared.get(game.id)));
  const gone = [...shared.keys()].filter((id) => !keys.includes(GAME + id));
  for (const { variant } of news) remember(variant);
  const games = news.map(({ game }) => game);
  exchangeGames(games, gone);
  for (const { id } of games) shared.set(id, packed(gameWith(id)));
  for (const id of gone) shared.delete(id);
  return [...gone, ...games.map(({ id }) => id)];
}

/** Take over what release 1.2 has saved: the games of the tab that was used last, or this tab's own work. */
function restoreWholeList({ games, variants, undos = [], redos = [], ...rest }) {
  const asStep = ({ game, ...view }) => ({ what: "change", games: [game], added: [], view, otherView: view });
  variants.forEach(remember);
  for (const game of games) {
    const listed = gameWith(game.id);
    if (!listed || packed(listed).moves !== game.moves) exchangeGames([{ ...game, id: listed ? undefined : game.id }]);
  }
  state.undos.push(...undos.map(asStep));
  state.redos.push(...redos.map(asStep));
  Object.assign(state, rest);
}

export function restore() {
  hear();
  for (const list of [read("sessionStorage", WHOLE_LIST), read("localStorage", WHOLE_LIST)]) {
    if (list) restoreWholeList(list);
  }
  const { games = [], variants = [], ...rest } = read("sessionStorage", TAB) || {};
  variants.forEach(remember);
  exchangeGames(games);
  Object.assign(state, rest);
}
