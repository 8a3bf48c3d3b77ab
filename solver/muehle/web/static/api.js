// Requests to the server. A failure throws the server's error object, or an empty one if there is no answer.

async function request(path, options) {
  let response, answer;
  try {
    response = await fetch(path, options);
    answer = await response.json();
  } catch {
    throw {};
  }
  if (!response.ok) throw answer;
  return answer;
}

export const settings = () => request("page/settings");
export const variants = async () => (await request("page/variants")).variants;

export const ask = (variant, route, parameters, signal) =>
  request(
    `${route === "reply" ? "api" : "page"}/${encodeURIComponent(variant)}/${route}?${new URLSearchParams(parameters)}`,
    { signal },
  );

const send = (variant, route, body) =>
  request(`page/${encodeURIComponent(variant)}/${route}`, { method: "POST", body });

/** Have the server read pasted text, and return its games. */
export const read = async (variant, text) => (await send(variant, "read", text)).games;

/** Have the server check a game with its variations. The answer has it as PGN too. */
export const tree = (variant, { position = "", moves = "", tags = {} }) =>
  send(variant, "tree", JSON.stringify({ position, moves, tags }));
