// Downloads and converts one model. A thread of its own keeps the caller answering, and takes its memory when it ends.
import { parentPort, workerData } from "node:worker_threads";
import type { Environment } from "../../notes/paths.js";
import { writeDurably } from "../../notes/write.js";
import { convertBert } from "../convert/bert.js";
import { Hub, type Progress } from "./hub.js";
import type { ModelSource } from "./source.js";

export interface FetchOrder extends Required<ModelSource> {
  env: Environment;
}

const REPORT_EVERY_MS = 100;

let reportedAt = 0;
function report(progress: Progress): void {
  if (progress.done !== progress.total && Date.now() - reportedAt < REPORT_EVERY_MS) return;
  reportedAt = Date.now();
  parentPort?.postMessage(progress);
}

/** A sign-in page saved under the model's name would never be fetched again. */
async function* onlyGguf(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let magic = "";
  for await (const chunk of chunks) {
    magic += String.fromCharCode(...chunk.subarray(0, 4 - magic.length));
    if (!"GGUF".startsWith(magic)) break;
    yield chunk;
  }
  if (magic !== "GGUF") throw new Error("the server sent something that is not a GGUF file.");
}

const { path, origin, env }: FetchOrder = workerData;
const hub = new Hub(origin, env, report);
const content = origin.file
  ? (onlyGguf(hub.stream(origin.file)) as unknown as Uint8Array)
  : await convertBert(hub, (done, total) => report({ label: `Converting ${origin.repository}`, done, total }));
await writeDurably(path, content);
