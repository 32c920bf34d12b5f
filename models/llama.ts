import type { Llama, LlamaModel, Token } from "node-llama-cpp";
import { StillroomError } from "../notes/errors.js";
import { sliceWhole } from "../notes/text.js";
import { reasonOf, unavailable } from "./errors.js";

/** No token of ordinary text is longer on average, so a long text need not be tokenized whole. */
const MOST_CHARS_PER_TOKEN = 16;

const runtimes = new Map<boolean, Promise<Llama>>();

function startLlama(gpu: boolean): Promise<Llama> {
  const starting =
    runtimes.get(gpu) ??
    import("node-llama-cpp").then(({ getLlama, LlamaLogLevel }) =>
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
export async function startModel<T>(path: string, gpu: boolean, start: (model: LlamaModel) => Promise<T>): Promise<T> {
  let llama: Llama | undefined;
  let model: LlamaModel | undefined;
  try {
    llama = await startLlama(gpu);
    model = await llama.loadModel({ modelPath: path });
    return await start(model);
  } catch (error) {
    await model?.dispose();
    if (error instanceof StillroomError) throw error;
    if (gpu && llama?.gpu !== false) return startModel(path, false, start);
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
