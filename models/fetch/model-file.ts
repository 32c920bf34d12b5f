import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../notes/errors.js";
import { tryLock } from "../../notes/lock.js";
import type { Settings } from "../../notes/settings/load.js";
import { TEMPORARY_NAME } from "../../notes/write.js";
import { unavailable } from "../errors.js";
import type { FetchMessage, FetchOrder } from "./child.js";
import type { Progress } from "./hub.js";
import { locateModel, type ModelSource } from "./source.js";

export interface OpenOptions {
  onProgress?: (progress: Progress) => void;
  /** False fails at once if the model is not on disk yet. */
  download?: boolean;
  /** Abandons a download. */
  signal?: AbortSignal;
}

/** The path of the named model's GGUF file, fetched if need be. */
export async function modelFile(settings: Settings, name: string, options: OpenOptions): Promise<string> {
  return fetchedFile(settings, locateModel(settings.paths, name), options);
}

/** Of several processes, one fetches and the rest wait. */
export async function fetchedFile(
  settings: Settings,
  { path, origin }: ModelSource,
  options: OpenOptions,
): Promise<string> {
  if (existsSync(path)) return path;
  if (!origin) throw unavailable(`There is no model at ${path}. Name a GGUF file, or hf:owner/repo, in settings.`);
  if (options.download === false) {
    throw unavailable(`The model ${origin.repository} is not downloaded yet. Run \`stillroom index\` to fetch it.`);
  }
  // The lock lies beside the models, because several homes may share that folder.
  const paths = { ...settings.paths, locks: settings.paths.models };
  try {
    while (!existsSync(path)) {
      const release = tryLock(paths, "fetch");
      if (release) await fetchAlone({ path, origin, env: settings.env }, paths.models, options).finally(release);
      else await sleep(100, undefined, { signal: options.signal });
    }
    return path;
  } catch (error) {
    options.signal?.throwIfAborted();
    throw unavailable(`Could not fetch the model ${origin.repository}: ${messageOf(error)}`, error);
  }
}

async function fetchAlone(order: FetchOrder, folder: string, { onProgress, signal }: OpenOptions): Promise<void> {
  if (existsSync(order.path)) return;
  for (const name of await readdir(folder)) if (TEMPORARY_NAME.test(name)) await rm(join(folder, name));
  const script = createRequire(import.meta.url).resolve("#dist/models/fetch/child.js");
  const child = fork(script, { execArgv: [], stdio: ["ignore", "ignore", "ignore", "ipc"], signal });
  let failure = "the download ended early, perhaps for lack of memory. Try again.";
  child.on("message", (message: FetchMessage) => {
    if ("failure" in message) failure = message.failure;
    else onProgress?.(message.progress);
  });
  child.send(order);
  await once(child, "close");
  if (!existsSync(order.path)) throw new Error(failure);
}
