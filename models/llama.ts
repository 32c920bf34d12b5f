import { availableParallelism } from "node:os";
import type { Llama, LlamaModel, Token } from "node-llama-cpp";
import { StillroomError } from "../notes/errors.js";
import type { Environment, Paths } from "../notes/paths.js";
import { sliceWhole } from "../notes/text.js";
import { addOnUrl } from "./add-ons.js";
import { reasonOf, unavailable } from "./errors.js";
import { type Disposable, Pool } from "./pool.js";

/** No token of ordinary text is longer on average, so a long text need not be tokenized whole. */
const MOST_CHARS_PER_TOKEN = 16;

const MOST_TOKENS = 1024;
const MOST_THREADS = 4;
const IDLE_MS = 10_000;

const runtimes = new Map<boolean, Promise<Llama>>();

type LlamaLibrary = typeof import("node-llama-cpp");

let library: Promise<LlamaLibrary> | undefined;

/** The copy that has the GPU builds, if it is installed. A process keeps to one copy, as they do not mix. */
export function importLlama(paths: Paths): Promise<LlamaLibrary> {
  const withGpu = addOnUrl(paths, "gpu");
  library ??= withGpu ? import(withGpu) : import("node-llama-cpp");
  return library;
}

export function startLlama(paths: Paths, gpu: boolean): Promise<Llama> {
  const starting =
    runtimes.get(gpu) ??
    importLlama(paths).then(({ getLlama, LlamaLogLevel }) =>
      getLlama({
        gpu: gpu && "auto",
        build: "never",
        skipDownload: true,
        progressLogs: false,
        logLevel: LlamaLogLevel.disabled,
        logger: () => {},
        // Each context is given its threads, and none should wait for another's.
        maxThreads: 0,
      }),
    );
  runtimes.set(gpu, starting);
  starting.catch(() => runtimes.delete(gpu));
  return starting;
}

/** Loads a GGUF file and hands it to `start`. If either fails on a GPU, both are tried again on the CPU. */
export async function startModel<T>(
  paths: Paths,
  path: string,
  gpu: boolean,
  start: (model: LlamaModel) => Promise<T>,
): Promise<T> {
  let llama: Llama | undefined;
  let model: LlamaModel | undefined;
  try {
    llama = await startLlama(paths, gpu);
    model = await llama.loadModel({ modelPath: path });
    return await start(model);
  } catch (error) {
    await model?.dispose();
    if (error instanceof StillroomError) throw error;
    if (gpu && llama?.gpu !== false) return startModel(paths, path, false, start);
    const fix = llama
      ? "If the file is damaged, delete it and fetch it again."
      : "llama.cpp does not run here: install Stillroom again, or use a server through the model's url setting.";
    throw unavailable(`Could not load the model ${path}: ${reasonOf(error)}. ${fix}`, error);
  }
}

/** The text's first tokens. Anything in it that looks like a control token stays text. */
export function firstTokens(model: LlamaModel, text: string, most: number): Token[] {
  return model.tokenize(sliceWhole(text, most * MOST_CHARS_PER_TOKEN)).slice(0, most);
}

/** Use it as the batch size too: an encoder must see all of its input at once. */
export function contextSizeOf(model: LlamaModel): number {
  return Math.min(model.trainContextSize, MOST_TOKENS);
}

export function isOnGpu(model: LlamaModel): boolean {
  return model.llama.gpu !== false && model.gpuLayers > 0;
}

/** Contexts that together fill the cores and are freed when idle; on a GPU, one that keeps its memory. */
export function spreadOverCores<Context extends Disposable>(
  model: LlamaModel,
  env: Environment,
  make: (threads: number) => Promise<Context>,
): Pool<Context> {
  if (isOnGpu(model)) return new Pool(1, () => make(1));
  const cores = availableParallelism();
  // A working context holds one of libuv's threads. One is left for queries, and one for files.
  const size = Math.max(1, Math.min(cores, (Number(env.UV_THREADPOOL_SIZE) || 4) - 2));
  // A context's threads spin while they wait for each other, so they must never have to share a core.
  const spare = Math.min(cores, model.llama.cpuMathCores) - 2;
  const threads = Math.max(1, Math.min(MOST_THREADS, Math.floor(spare / size)));
  return new Pool(size, () => make(threads), IDLE_MS);
}
