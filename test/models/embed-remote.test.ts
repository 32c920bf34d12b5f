import { expect, test } from "vitest";
import { openEmbedder } from "../../models/embedder.js";
import { makeHome } from "../support/home.js";
import { mockServer, sendJson } from "../support/mock-server.js";

/** A reply is a status and a body, or nothing for a hang. */
type Respond = (input: string[]) => [number, unknown] | undefined;

/** Each vector gives away its text's length. They come in reverse, as a server may send them. */
const honest: Respond = (input) => [
  200,
  { data: input.map((text, index) => ({ index, embedding: [text.length, 1] })).reverse() },
];
const lengthOf = (vector: Float32Array) => Math.round(vector[0] / vector[1]);

async function connect(path = "/v1", embedding = {}) {
  const script = { respond: honest };
  const server = await mockServer(({ body }, response) => {
    const reply = script.respond(body.input);
    if (reply) sendJson(response, ...reply);
  });
  const home = makeHome({ embedding: { url: server.origin + path, model: "small", apiKeyEnv: "KEY", ...embedding } });
  home.env.KEY = "opensesame";
  return { server, script, home, embedder: await openEmbedder(home.settings) };
}

test.each(["", "/v1/", "/v1/embeddings"])("an address that ends in %j gives unit vectors, in order", async (path) => {
  const { server, embedder } = await connect(path);
  const texts = Array.from({ length: 40 }, (_, i) => "x".repeat(i + 1));
  const vectors = await embedder.embedPassages(texts);
  expect(vectors.map(lengthOf)).toEqual(texts.map((text) => text.length));
  expect(Math.hypot(...vectors[9])).toBeCloseTo(1);
  expect(server.requests[1]).toMatchObject({
    path: "/v1/embeddings",
    headers: { authorization: "Bearer opensesame" },
    body: { model: "small" },
  });
});

test("a text that the server finds too long is cut, and its neighbours are not", async () => {
  const { script, embedder } = await connect();
  script.respond = (input) => (input.some((text) => text.length > 500) ? [500, "input is too large"] : honest(input));
  const vectors = await embedder.embedPassages(["x".repeat(400), "x".repeat(1000), ""]);
  expect(vectors.map(lengthOf)).toEqual([400, 360, 1]);
});

test.each<[string, Respond, RegExp]>([
  ["hangs", () => undefined, /did not answer in 0.2 seconds/],
  ["rate-limits", () => [429, "slow down"], /429/],
  ["sends something else", () => [200, "Welcome"], /OpenAI's format/],
  ["sends no vector", () => [200, { data: [] }], /one vector for each/],
  ["sends zeros", () => [200, { data: [{ embedding: [0, 0] }] }], /one vector for each/],
  ["sends nulls", () => [200, { data: [{ embedding: [null, 1] }] }], /OpenAI's format/],
  ["changes its model", () => [200, { data: [{ embedding: [1, 2, 3] }] }], /from 2 numbers to 3/],
])("a server that %s is unavailable", async (_, respond, message) => {
  const { script, embedder } = await connect("/v1", { queryTimeoutSeconds: 0.2 });
  script.respond = respond;
  await expect(embedder.embedQuery("tea")).rejects.toMatchObject({
    code: "model_unavailable",
    message: expect.stringMatching(message),
  });
});

test("a server that is down, or a key that is not set, is reported on opening", async () => {
  const { server, home } = await connect();
  await server.close();
  await expect(openEmbedder(home.settings)).rejects.toThrow(/Start it, or check embedding.url/);
  delete home.env.KEY;
  await expect(openEmbedder(home.settings)).rejects.toThrow(/apiKeyEnv names is not set/);
});
