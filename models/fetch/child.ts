// Downloads and converts one model. It is a process because a thread's freed memory, over 200 MB, stays with the caller.
import { once } from "node:events";
import { messageOf } from "../../notes/errors.js";
import type { Environment } from "../../notes/paths.js";
import { writeDurably } from "../../notes/write.js";
import { convertBert } from "../convert/bert.js";
import { Hub, type Progress } from "./hub.js";
import type { ModelSource } from "./source.js";

export interface FetchOrder extends Required<ModelSource> {
  env: Environment;
}

export type FetchMessage = { progress: Progress } | { failure: string };

const REPORT_EVERY_MS = 100;

function send(message: FetchMessage): void {
  process.send?.(message);
}

let reportedAt = 0;
function report(progress: Progress): void {
  if (progress.done !== progress.total && Date.now() - reportedAt < REPORT_EVERY_MS) return;
  reportedAt = Date.now();
  send({ progress });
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

async function fetchModel({ path, origin, env }: FetchOrder): Promise<void> {
  const hub = new Hub(origin, env, report);
  const converting = (done: number, total: number): void =>
    report({ label: `Converting ${origin.repository}`, done, total });
  if (!origin.file) await writeDurably(path, await convertBert(hub, converting));
  else if (origin.checksums[origin.file]) await writeDurably(path, hub.stream(origin.file));
  else await writeDurably(path, onlyGguf(hub.stream(origin.file)));
}

const [order] = await once(process, "message");
// The caller holds the lock, so the work must end with it.
process.once("disconnect", () => process.exit(1));
await fetchModel(order).catch((error: unknown) => send({ failure: messageOf(error) }));
process.channel?.unref();
