import { readFileSync } from "node:fs";
import { PassThrough } from "node:stream";
import { fileURLToPath } from "node:url";

// Codex gives an MCP server one second to list its tools, and loading the SDK and the indexes takes about that. So the
// opening requests are answered from what the real server said to them at build time. This module loads nothing else.

/** Results by `answerKey`. */
export type Answers = Record<string, unknown>;

export interface Request {
  id?: string | number;
  method?: string;
  params?: { protocolVersion?: string; cursor?: string; _meta?: Record<string, unknown> };
}

/** What the real server takes over. */
export interface Opening {
  /** Everything that the client has sent or will send, so that the server learns the revision and the client too. */
  input: PassThrough;
  /** The requests that need no second answer. */
  answered: Set<unknown>;
  /** Stops answering. */
  stop(): void;
}

export const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
/** For a client that never asks for the tools. */
const LOAD_AFTER_MS = 1000;
/** No opening comes near this, and the real server is the one to refuse a flood. */
const MAX_OPENING_CHARS = 65_536;

let opening: Opening | undefined;

/** Undefined if this process had no front, or the build recorded no answers. */
export const currentOpening = (): Opening | undefined => opening;

export const answersPath = (server: string): string =>
  fileURLToPath(import.meta.resolve(`#dist/mcp/${server}.answers.json`));

/** A request's method and protocol revision. Before 2026, only `initialize` names its revision. */
export function answerKey({ method, params }: Request): string {
  return [method, params?._meta?.[VERSION_KEY], params?.protocolVersion, params?.cursor].join(" ");
}

/** Starts to answer, and resolves when it is time to load the real server. It goes on answering meanwhile. */
export function answerOpening(server: string): Promise<void> {
  const answers = parsed<Answers>(() => readFileSync(answersPath(server), "utf8"));
  if (!answers) return Promise.resolve();
  return new Promise((load) => {
    const answered = new Set<unknown>();
    let unread = "";
    const stop = (): void => {
      process.stdin.off("data", read);
      load();
    };
    const read = (chunk: Buffer): void => {
      const lines = (unread + chunk).split("\n");
      unread = lines.pop() ?? "";
      if (!lines.every(answer) || unread.length > MAX_OPENING_CHARS) stop();
    };
    /** False for a message that is the real server's to answer, as all that follow it then are. */
    const answer = (line: string): boolean => {
      const request = parsed<Request>(() => line) ?? {};
      if (request.method === "notifications/initialized") return true;
      const result = answers[answerKey(request)];
      if (!result || request.id === undefined) return false;
      answered.add(request.id);
      const reply = `${JSON.stringify({ jsonrpc: "2.0", id: request.id, result })}\n`;
      process.stdout.write(reply, () => request.method === "tools/list" && load());
      return true;
    };
    opening = { input: process.stdin.pipe(new PassThrough()), answered, stop };
    process.stdin.on("data", read).on("end", load).on("error", stop);
    // A client that only wanted to know the revision may leave before the answer.
    process.stdout.on("error", () => process.exit());
    setTimeout(load, LOAD_AFTER_MS);
  });
}

function parsed<T>(text: () => string): T | undefined {
  try {
    return JSON.parse(text());
  } catch {
    return undefined;
  }
}
