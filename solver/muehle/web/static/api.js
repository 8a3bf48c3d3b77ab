// Requests to the server. A failure throws the API's error object, or one of the kind "offline".

async function request(path, options) {
  let response, answer;
  try {
    response = await fetch(path, options);
    answer = await response.json();
  } catch {
    throw { kind: "offline" };
  }
  if (!response.ok) throw answer;
  return answer;
}

const route = (variant, tail) => `api/${encodeURIComponent(variant)}${tail}`;

const aboutGame = (tail) => (variant, position, moves) =>
  request(`${route(variant, tail)}?${new URLSearchParams({ position, moves: moves.join(" ") })}`);

export const variants = async () => (await request("api")).variants;
export const query = aboutGame("");
export const game = aboutGame("/game");
export const reply = aboutGame("/reply");
export const analyse = aboutGame("/analyse");
export const read = async (variant, body) => (await request(route(variant, "/read"), { method: "POST", body })).games;
