import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../notes/errors.js";
import type { SearchResult } from "../../recall/search.js";
import { milliseconds, post } from "./processes.js";

export interface Load {
  clients: number;
  writesPerSecond: number;
  seconds: number;
}

export interface LoadResult {
  searchMs: number[];
  writes: number;
  /** Searches that were answered without the cluster. */
  fallbacks: number;
  errors: string[];
}

/** Clients search without a pause, while one writer remembers at a steady rate. */
export async function applyLoad(port: number, questions: readonly string[], load: Load): Promise<LoadResult> {
  const result: LoadResult = { searchMs: [], writes: 0, fallbacks: 0, errors: [] };
  const started = Date.now();
  const isOver = (): boolean => Date.now() - started >= load.seconds * 1000;
  const failed = (error: unknown): Promise<void> => {
    result.errors.push(messageOf(error));
    return sleep(100);
  };
  let asked = 0;
  const search = async (): Promise<void> => {
    const { degraded } = await post<SearchResult>(port, "/api/v1/search", {
      query: questions[asked++ % questions.length],
    });
    if (degraded.some((line) => line.includes("OpenSearch"))) result.fallbacks += 1;
  };
  const client = async (): Promise<void> => {
    while (!isOver()) await milliseconds(search).then((time) => result.searchMs.push(time), failed);
  };
  const writer = async (): Promise<void> => {
    const open = new Set<Promise<unknown>>();
    for (let nth = 0; !isOver(); nth++) {
      const text = `Entry ${nth} is about this: ${questions[nth % questions.length]}.`;
      const write = post(port, "/api/v1/memories", { text }).then(() => result.writes++, failed);
      open.add(write);
      void write.then(() => open.delete(write));
      await sleep(Math.max(0, started + ((nth + 1) * 1000) / load.writesPerSecond - Date.now()));
    }
    await Promise.all(open);
  };
  await Promise.all([writer(), ...Array.from({ length: load.clients }, client)]);
  return result;
}
