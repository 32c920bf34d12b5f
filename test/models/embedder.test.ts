import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Embedder, embedderId, openEmbedder } from "../../models/embedder.js";
import { modelFile } from "../../models/fetch/model-file.js";
import { DEFAULT_EMBEDDING_MODEL } from "../../notes/settings/models.js";
import { makeHome, ROOT } from "../support/home.js";

const cosine = (a: Float32Array, b: Float32Array) => a.reduce((sum, value, i) => sum + value * b[i], 0);
const defaultFile = () => modelFile(makeHome().settings, DEFAULT_EMBEDDING_MODEL, {});

describe("the default model", () => {
  let embedder: Embedder;
  beforeAll(async () => {
    embedder = await openEmbedder(makeHome().settings);
  });
  afterAll(() => embedder.close());

  test("gives its publisher's numbers", async () => {
    const vector = await embedder.embedQuery("This is an example sentence");
    expect(vector).toHaveLength(384);
    for (const [i, expected] of [0.0677, 0.0635, 0.0487].entries()) expect(vector[i]).toBeCloseTo(expected, 2);
  });

  test("finds a passage that shares no word with the query", async () => {
    const query = await embedder.embedQuery("automobile repair");
    const [bread, car] = await embedder.embedPassages(["Knead the dough twice.", "The mechanic fixed my car."]);
    expect(cosine(query, car)).toBeGreaterThan(cosine(query, bread) + 0.3);
  });

  test("gives any text one unit vector, the same as a query and as a passage", async () => {
    const examples: [string][] = [[""], [" \n"], ["\0\uD800"], ["[SEP]"], ["字".repeat(100_000)]];
    const property = fc.asyncProperty(fc.string({ unit: "binary" }), async (text) => {
      const [query, [passage]] = await Promise.all([embedder.embedQuery(text), embedder.embedPassages([text])]);
      expect(cosine(query, passage)).toBeCloseTo(1, 3);
    });
    await fc.assert(property, { numRuns: 20, examples });
  });

  test("answers a query ahead of a backlog, which can be abandoned", async () => {
    const stop = new AbortController();
    const backlog = embedder.embedPassages(Array(500).fill("A passage that waits."), stop.signal);
    await embedder.embedQuery("now");
    stop.abort(new Error("enough"));
    await expect(backlog).rejects.toThrow(/^enough$/);
  });

  test("can be named as a local file, with prefixes", async () => {
    const { settings } = makeHome({
      embedding: { model: await defaultFile(), queryPrefix: "q: ", passagePrefix: "p: " },
    });
    const prefixed = await openEmbedder(settings);
    expect(await prefixed.embedQuery("tea")).toEqual(await embedder.embedQuery("q: tea"));
    expect(await prefixed.embedPassages(["tea"])).toEqual(await embedder.embedPassages(["p: tea"]));
    expect(prefixed.id).toBe(embedderId(settings));
    await prefixed.close();
  });

  test("prints nothing, and does not keep a process alive", async () => {
    const source = `
      const { loadSettings } = await import("#dist/notes/settings/load.js");
      const { openEmbedder } = await import("#dist/models/embedder.js");
      await (await openEmbedder(loadSettings(process.env))).embedPassages(["hush"]);`;
    const args = ["-e", `(async () => {${source}})()`];
    const output = await promisify(execFile)(process.execPath, args, { cwd: ROOT, env: makeHome().env });
    expect(output).toEqual({ stdout: "", stderr: "" });
  });
});

test("the id changes with the model, a prefix, the server or the file, and with nothing else", () => {
  const idOf = (embedding: object) => embedderId(makeHome({ embedding }).settings);
  const home = makeHome({ embedding: { model: "~/mine.gguf" } });
  const ids = [
    ...[{}, { queryPrefix: "q" }, { passagePrefix: "q" }, { model: "hf:a/b" }, { model: "hf:a/b#v2" }].map(idOf),
    ...["one", "two"].map((model) => idOf({ url: "http://127.0.0.1:1", model })),
    ...["old", "newer"].map((content) => home.write("mine.gguf", content) && embedderId(home.settings)),
  ];
  expect(new Set(ids).size).toBe(ids.length);
  expect(idOf({ gpu: false, model: DEFAULT_EMBEDDING_MODEL.toUpperCase() })).toBe(ids[0]);
});

test.each([0, 10, 1_000_000])("a model cut to %i bytes is unavailable, by name", async (size) => {
  const home = makeHome({ embedding: { model: "~/cut.gguf" } });
  home.write("cut.gguf", readFileSync(await defaultFile()).subarray(0, size));
  await expect(openEmbedder(home.settings)).rejects.toMatchObject({
    code: "model_unavailable",
    message: expect.stringContaining("cut.gguf"),
  });
});

test.runIf(process.env.CI)(
  "the multilingual model finds a passage in another language",
  { timeout: 300_000 },
  async () => {
    const model = "hf:sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
    const embedder = await openEmbedder(makeHome({ embedding: { model } }).settings);
    const reference = await embedder.embedQuery("This is an example sentence");
    for (const [i, expected] of [0.0386, 0.0357, 0.0112].entries()) expect(reference[i]).toBeCloseTo(expected, 2);
    const passages = await embedder.embedPassages([
      "Die Datenbank wird jede Nacht gesichert.",
      "Le chat dort sur le canapé.",
      "鍵は毎月交換してください。",
    ]);
    const queries = ["数据库什么时候备份？", "¿Dónde duerme el gato?", "How often are keys replaced?"];
    for (const [i, text] of queries.entries()) {
      const query = await embedder.embedQuery(text);
      const scores = passages.map((passage) => cosine(query, passage));
      expect(scores.indexOf(Math.max(...scores))).toBe(i);
    }
    await embedder.close();
  },
);
