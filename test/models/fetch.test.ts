import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { modelFile } from "../../models/fetch/model-file.js";
import { DEFAULT_EMBEDDING_MODEL } from "../../notes/settings/models.js";
import { makeHome } from "../support/home.js";
import { mockServer, sendJson } from "../support/mock-server.js";

const NAME = "hf:someone/tiny/small/tiny.gguf#v2";

async function withHub(handle: Parameters<typeof mockServer>[0]) {
  const hub = await mockServer(handle);
  const home = makeHome();
  const folder = join(home.path, "models");
  Object.assign(home.env, { HF_ENDPOINT: `${hub.origin}/`, HF_TOKEN: "made-up", STILLROOM_MODELS: folder });
  const files = () => readdirSync(folder).filter((name) => name !== "fetch.lock");
  return { hub, home, files, get: (name: string, options = {}) => modelFile(home.settings, name, options) };
}

test("callers at once share one download, which clears what a killed one left", async () => {
  const { hub, home, files, get } = await withHub((_, response) => response.end("GGUF and the rest"));
  home.write("models/.stillroom-0123456789abcdef.tmp", "half");
  const onProgress = vi.fn();
  const [path] = await Promise.all([1, 2, 3].map(() => get(NAME, { onProgress })));
  expect(readFileSync(path, "utf8")).toBe("GGUF and the rest");
  expect(files()).toHaveLength(1);
  expect(hub.requests).toMatchObject([
    { path: "/someone/tiny/resolve/v2/small/tiny.gguf", headers: { authorization: "Bearer made-up" } },
  ]);
  expect(onProgress).toHaveBeenLastCalledWith({ label: expect.stringContaining("tiny.gguf"), done: 17, total: 17 });
});

test.each<[string, string, Parameters<typeof mockServer>[0], RegExp]>([
  ["a wrong checksum", DEFAULT_EMBEDDING_MODEL, (_, response) => sendJson(response, 200, {}), /pinned checksum/],
  ["a gated model", NAME, (_, response) => sendJson(response, 403, {}), /HF_TOKEN/],
  ["a sign-in page", NAME, (_, response) => response.end("<html>"), /not a GGUF/],
  ["another architecture", "hf:a/b", (_, response) => sendJson(response, 200, { model_type: "t5" }), /only BERT/],
  ["a broken transfer", NAME, (_, response) => response.write("GGUF", () => response.destroy()), /broke off/],
])("%s is explained, and leaves no file", async (_, name, handle, message) => {
  const { files, get } = await withHub(handle);
  await expect(get(name)).rejects.toMatchObject({ code: "model_unavailable", message: expect.stringMatching(message) });
  expect(files()).toEqual([]);
});

test("with no network, the message gives the ways out", async () => {
  const { hub, get } = await withHub(() => {});
  await hub.close();
  await expect(get(DEFAULT_EMBEDDING_MODEL)).rejects.toThrow(/cannot be reached.*HF_ENDPOINT.*local GGUF/);
});

test("a download can be abandoned, or forbidden", async () => {
  const stop = new AbortController();
  const { hub, get } = await withHub(() => stop.abort(new Error("shutting down")));
  await expect(get(NAME, { signal: stop.signal })).rejects.toThrow(/^shutting down$/);
  await expect(get(NAME, { download: false })).rejects.toThrow(/not downloaded yet/);
  expect(hub.requests).toHaveLength(1);
});

test.each(["hf:lonely", "hf:a/b/../c.gguf", "hf:a/b/model.bin"])("%s is not a model's name", async (name) => {
  const { get } = await withHub(() => {});
  await expect(get(name)).rejects.toMatchObject({ code: "invalid_settings" });
});
