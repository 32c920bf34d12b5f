import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import type { AgentName } from "../../notes/agents.js";
import type { Settings } from "../../notes/settings/load.js";
import type { Transcript } from "../transcripts/events.js";
import type { Sessions } from "./session.js";

/** Where a thread may look. */
export interface ReadOrders {
  settings: Settings;
  agents: AgentName[];
}

/** Names a transcript to a thread, which must find it for itself: a reader's functions cannot be sent. */
export type ReadRequest = Pick<Transcript, "source" | "sessionId" | "path" | "stamp">;

export interface ReadAhead {
  transcript: Transcript;
  /** As it reads if none of its prompts is a copy. Unset where the caller must read it, and so meets any error itself. */
  sessions?: Sessions;
}

/** Fewer transcripts are read sooner than a thread starts. */
const WORTH_A_THREAD = 40;
/** Storing the digests is about a third of the work and stays on one core, so more threads would only wait. */
const MOST_THREADS = 3;
/** More than a batch, so that the threads go on while one is stored. It bounds memory. */
const MOST_AHEAD = 64;

/** The transcripts in their order. Where there are many, the other cores parse and redact them meanwhile. */
export async function* readAhead(
  orders: ReadOrders,
  transcripts: readonly Transcript[],
  signal?: AbortSignal,
): AsyncGenerator<ReadAhead> {
  const count = transcripts.length < WORTH_A_THREAD ? 0 : Math.min(MOST_THREADS, availableParallelism() - 1);
  const threads = Array.from({ length: count }, () => new ReadingThread(orders));
  const stop = (): Promise<unknown> => Promise.all(threads.map((thread) => thread.stop()));
  const ask = (transcript: Transcript, place: number): Promise<Sessions | undefined> | undefined =>
    threads[place % count]?.read(transcript);
  signal?.addEventListener("abort", stop);
  try {
    const asked = transcripts.slice(0, MOST_AHEAD).map(ask);
    for (const [place, transcript] of transcripts.entries()) {
      const later = transcripts[place + MOST_AHEAD];
      if (later) asked.push(ask(later, place + MOST_AHEAD));
      yield { transcript, sessions: await asked.shift() };
    }
  } finally {
    signal?.removeEventListener("abort", stop);
    await stop();
  }
}

/** Answers in the order asked. Once it has ended, for whatever reason, every answer is undefined. */
class ReadingThread {
  readonly #worker: Worker;
  readonly #waiting: ((sessions?: Sessions) => void)[] = [];
  #hasEnded = false;

  constructor(orders: ReadOrders) {
    const script = createRequire(import.meta.url).resolve("#dist/promoters/digest/read-ahead-main.js");
    this.#worker = new Worker(script, { workerData: orders })
      .on("message", (sessions?: Sessions) => this.#waiting.shift()?.(sessions))
      .on("error", () => {})
      .on("exit", () => {
        this.#hasEnded = true;
        for (const answer of this.#waiting.splice(0)) answer();
      });
  }

  async read({ source, sessionId, path, stamp }: Transcript): Promise<Sessions | undefined> {
    if (this.#hasEnded) return undefined;
    this.#worker.postMessage({ source, sessionId, path, stamp } satisfies ReadRequest);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  async stop(): Promise<void> {
    await this.#worker.terminate();
  }
}
