import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { addOnFolder, addOnUrl, installAddOn } from "../../models/add-ons.js";
import { openEmbedder } from "../../models/embedder.js";
import { modelFile } from "../../models/fetch/model-file.js";
import { gpuSuggestion, HAS_GPU_BUILDS } from "../../models/gpu.js";
import { loadSettings } from "../../notes/settings/load.js";
import { DEFAULT_EMBEDDING_MODEL } from "../../notes/settings/models.js";
import { makeHome } from "../support/home.js";

/** A machine with a GPU driver, a models folder of its own, and this script for npm. */
function machine(npm: string, config: object = {}) {
  const home = makeHome(config);
  const script = home.write("bin/npm", `#!/bin/sh\n${npm}\n`);
  chmodSync(script, 0o755);
  home.write("System32/nvcuda.dll", "");
  const PATH = `${dirname(script)}:${home.env.PATH}`;
  return loadSettings({ ...home.env, PATH, SystemRoot: home.path, STILLROOM_MODELS: join(home.path, "models") });
}

test.runIf(HAS_GPU_BUILDS)(
  "an unused GPU is pointed out until its builds are installed, or it is turned off",
  async () => {
    const settings = machine("mkdir -p node_modules/node-llama-cpp && touch node_modules/node-llama-cpp/index.js");
    expect(gpuSuggestion(settings)).toContain("install gpu");
    await installAddOn(settings, "gpu");
    expect(gpuSuggestion(settings)).toBeUndefined();
    expect(gpuSuggestion(machine("", { embedding: { gpu: false } }))).toBeUndefined();
  },
);

test("an install that fails leaves nothing behind", async () => {
  const settings = machine("mkdir node_modules; exit 1");
  await expect(installAddOn(settings, "onnx")).rejects.toThrow("Could not install onnxruntime-node");
  expect(addOnUrl(settings.paths, "onnx")).toBeUndefined();
  expect(existsSync(`${addOnFolder(settings.paths, "onnx")}.partial`)).toBe(false);
});

test("the onnx engine is refused for any model but the default", () => {
  expect(() => makeHome({ embedding: { engine: "onnx", model: "hf:a/b" } }).settings).toThrow("default model only");
});

/** Settings that ask for ONNX Runtime, and a models folder that has the default model and no add-on. */
async function wantingOnnx() {
  const home = makeHome({ embedding: { engine: "onnx" } });
  const model = await modelFile(home.settings, DEFAULT_EMBEDDING_MODEL, {});
  const models = dirname(home.write("models/.keep", ""));
  symlinkSync(model, join(models, basename(model)));
  return loadSettings({ ...home.env, STILLROOM_MODELS: models });
}

test("without ONNX Runtime, queries are still embedded, and passages name the fix", async () => {
  const embedder = await openEmbedder(await wantingOnnx());
  expect(await embedder.embedQuery("kiln")).toHaveLength(384);
  await expect(embedder.embedPassages(["kiln"])).rejects.toThrow("stillroom install onnx");
  await embedder.close();
});

// It downloads the runtime, which is large.
test.runIf(process.env.CI)("ONNX Runtime gives a text nearly llama.cpp's vector", { timeout: 300_000 }, async () => {
  const settings = await wantingOnnx();
  await installAddOn(settings, "onnx");
  const embedder = await openEmbedder(settings);
  const texts = ["The kiln cools for two days.", "Tea", "Glaze the bowls before Friday. ".repeat(200)];
  for (const [nth, vector] of (await embedder.embedPassages(texts)).entries()) {
    const other = await embedder.embedQuery(texts[nth] ?? "");
    expect(vector.reduce((sum, value, at) => sum + value * (other[at] ?? 0), 0)).toBeGreaterThan(0.97);
  }
  await embedder.close();
});
