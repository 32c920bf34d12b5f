import { createHash } from "node:crypto";
import { buffer } from "node:stream/consumers";
import type { Environment } from "../../notes/paths.js";
import { reasonOf } from "../errors.js";
import type { Origin } from "./source.js";

export interface Progress {
  label: string;
  done: number;
  /** Zero when the server does not say. */
  total: number;
}

/** For a server that has gone silent. `fetch` gives up on one that cannot be reached after 10 seconds at most. */
const STALL_SECONDS = 30;

class MissingFile extends Error {}

/** One revision of a repository on Hugging Face, or on the mirror that HF_ENDPOINT names. */
export class Hub {
  private readonly endpoint: string;

  constructor(
    private readonly origin: Origin,
    private readonly env: Environment,
    private readonly report: (progress: Progress) => void,
  ) {
    this.endpoint = (env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  }

  read(file: string): Promise<Buffer> {
    return buffer(this.stream(file));
  }

  /** Undefined if the repository has no such file. */
  async readIfPresent(file: string): Promise<Buffer | undefined> {
    try {
      return await this.read(file);
    } catch (error) {
      if (error instanceof MissingFile && !this.origin.checksums[file]) return undefined;
      throw error;
    }
  }

  /** Throws before it ends if the bytes do not match the file's pinned checksum. */
  async *stream(file: string): AsyncGenerator<Uint8Array> {
    const stop = new AbortController();
    const giveUp = (): void => stop.abort(new Error("it stopped answering"));
    const timer = setTimeout(giveUp, (Number(this.env.HF_HUB_DOWNLOAD_TIMEOUT) || STALL_SECONDS) * 1000);
    try {
      const response = await this.request(file, stop.signal);
      const label = `Downloading ${this.origin.repository}/${file}`;
      const total = response.headers.has("content-encoding") ? 0 : Number(response.headers.get("content-length"));
      const hash = createHash("sha256");
      let done = 0;
      for await (const chunk of bodyOf(response)) {
        timer.refresh();
        hash.update(chunk);
        done += chunk.length;
        this.report({ label, done, total });
        yield chunk;
      }
      const expected = this.origin.checksums[file];
      if (expected && hash.digest("hex") !== expected) {
        throw new Error(
          `${file} from ${this.endpoint} does not match its pinned checksum. Try again, or another mirror.`,
        );
      }
    } finally {
      clearTimeout(timer);
      stop.abort();
    }
  }

  private async request(file: string, signal: AbortSignal): Promise<Response> {
    const { repository, revision } = this.origin;
    const headers: Record<string, string> = this.env.HF_TOKEN ? { authorization: `Bearer ${this.env.HF_TOKEN}` } : {};
    const url = `${this.endpoint}/${repository}/resolve/${revision}/${file}`;
    const response = await fetch(url, { headers, signal }).catch((error: unknown) => {
      throw new Error(
        `${this.endpoint} cannot be reached (${reasonOf(error)}). Connect to the network, set HF_ENDPOINT to a mirror, or name a local GGUF file.`,
      );
    });
    if (response.ok) return response;
    const answer = `${this.endpoint} answered ${response.status} for ${file}.`;
    if (response.status === 404) throw new MissingFile(`${answer} Check the model's name.`);
    const isRefused = response.status === 401 || response.status === 403;
    throw new Error(`${answer} ${isRefused ? "Check the name, and set HF_TOKEN if it is gated." : "Try again later."}`);
  }
}

async function* bodyOf(response: Response): AsyncGenerator<Uint8Array> {
  try {
    yield* response.body ?? [];
  } catch (error) {
    throw new Error(`the download broke off (${reasonOf(error)}). Try again.`);
  }
}
