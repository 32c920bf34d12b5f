import { expect, test, vi } from "vitest";
import { openEmbedder } from "../../models/embedder.js";
import { makeHome } from "../support/home.js";

const loadOnGpu = vi.hoisted(() => vi.fn().mockRejectedValue(new Error("Not enough VRAM")));

vi.mock("node-llama-cpp", async (importOriginal) => {
  const real = await importOriginal<typeof import("node-llama-cpp")>();
  const getLlama = async (options: any) =>
    options.gpu ? { gpu: "cuda", loadModel: loadOnGpu } : real.getLlama(options);
  return { ...real, getLlama };
});

test.each([
  [true, 1],
  [false, 0],
])("with gpu: %s and a GPU that is full, the CPU embeds", async (gpu, tries) => {
  loadOnGpu.mockClear();
  const embedder = await openEmbedder(makeHome({ embedding: { gpu } }).settings);
  expect(await embedder.embedQuery("still here")).toHaveLength(384);
  expect(loadOnGpu).toHaveBeenCalledTimes(tries);
  await embedder.close();
});
