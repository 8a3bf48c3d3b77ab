// Requests to the server. A failure throws the server's error object, or an empty one if there is no answer.

async function request(path, options) {
  let response, answer;
  try {
    response = await fetch(`page/${path}`, options);
    answer = await response.json();
  } catch {
    throw {};
  }
  if (!response.ok) throw answer;
  return answer;
}

export const settings = () => request("settings");
export const variants = async () => (await request("variants")).variants;

export const ask = (variant, route, parameters, signal) =>
  request(`${encodeURIComponent(variant)}/${route}?${new URLSearchParams(parameters)}`, { signal });

const send = (variant, route, body) => request(`${encodeURIComponent(variant)}/${route}`, { method: "POST", body });

/** Have the server read pasted text or a file, and return its games. */
export const read = async (variant, text) => (await send(variant, "read", text)).games;

const sendGame =
  (route) =>
  (variant, { position = "", moves = "", tags = {} }) =>
    send(variant, route, JSON.stringify({ position, moves, tags }));

/** Have the server check a game with its variations, and return as much of it as is legal. */
export const tree = sendGame("tree");
export const pgn = sendGame("pgn");
