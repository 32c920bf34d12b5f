import { setTimeout as pause } from "node:timers/promises";
import { z } from "zod";
import { type Environment, parseJson, StillroomError, shorten } from "../../../memory/public.js";

// The few calls of Anthropic's Memory Stores and Dreams that are needed. Its SDK would add 35 MB to every install.

const BETAS = { stores: "agent-memory-2026-07-22", dreams: "dreaming-2026-04-21" };
const TRIES = 3;
const FIRST_PAUSE_MS = 500;
const TIMEOUT_MS = 60_000;

const fileSchema = z.object({
  id: z.string(),
  path: z.string(),
  content_sha256: z.string(),
  content: z.string().nullish(),
});
const pageSchema = z.object({ data: z.array(fileSchema), next_page: z.string().nullish() });
const dreamSchema = z.object({
  id: z.string(),
  status: z.string(),
  outputs: z.array(z.object({ memory_store_id: z.string() })),
  error: z.object({ message: z.string() }).nullish(),
  usage: z.object({
    input_tokens: z.number(),
    output_tokens: z.number(),
    cache_creation_input_tokens: z.number().default(0),
    cache_read_input_tokens: z.number().default(0),
  }),
});

/** One memory of a store. */
export type StoreFile = z.output<typeof fileSchema>;
export type RemoteDream = z.output<typeof dreamSchema>;

/** The service was busy, failing or out of reach on every try. */
export class Unreachable extends StillroomError {
  constructor(reason: string) {
    super("unavailable", `Anthropic did not answer in ${TRIES} tries (${reason}).`);
  }
}

/** Nothing is sent anywhere unless the server's variables ask for it. */
export function refuseUnlessConfigured({ DREAMS_PROVIDER: provider, ANTHROPIC_API_KEY: key }: Environment): void {
  if (provider?.trim().toLowerCase() === "anthropic" && key?.trim()) return;
  throw new StillroomError(
    "invalid_settings",
    "Set DREAMS_PROVIDER=anthropic and ANTHROPIC_API_KEY on the server first.",
  );
}

export class Anthropic {
  readonly #key: string;
  readonly #origin: string;

  constructor(
    env: Environment,
    private readonly signal?: AbortSignal,
  ) {
    refuseUnlessConfigured(env);
    this.#key = env.ANTHROPIC_API_KEY?.trim() ?? "";
    this.#origin = (env.ANTHROPIC_BASE_URL?.trim() || "https://api.anthropic.com").replace(/\/+$/, "");
  }

  async createStore(name: string): Promise<string> {
    return (await this.#call("POST", "memory_stores", z.object({ id: z.string() }), { name })).id;
  }

  /** `full` has each file's content too. */
  async files(store: string, view: "basic" | "full"): Promise<StoreFile[]> {
    const files: StoreFile[] = [];
    let page: string | null | undefined;
    do {
      const query = new URLSearchParams({ view, limit: view === "full" ? "20" : "100", ...(page && { page }) });
      const listed = await this.#call("GET", `${filesIn(store)}?${query}`, pageSchema);
      files.push(...listed.data);
      page = listed.next_page;
    } while (page);
    return files;
  }

  /** Creates the file, or with `id` replaces that one's content. */
  write(store: string, { id, path, content }: { id?: string; path: string; content: string }): Promise<StoreFile> {
    return id === undefined
      ? this.#call("POST", filesIn(store), fileSchema, { path, content })
      : this.#call("POST", `${filesIn(store)}/${encodeURIComponent(id)}`, fileSchema, { content });
  }

  async remove(store: string, id: string): Promise<void> {
    await this.#call("DELETE", `${filesIn(store)}/${encodeURIComponent(id)}`, z.unknown());
  }

  startDream(request: { inputs: object[]; model: string; instructions?: string }): Promise<RemoteDream> {
    return this.#call("POST", "dreams", dreamSchema, request);
  }

  dream(id: string): Promise<RemoteDream> {
    return this.#call("GET", `dreams/${encodeURIComponent(id)}`, dreamSchema);
  }

  cancelDream(id: string): Promise<RemoteDream> {
    return this.#call("POST", `dreams/${encodeURIComponent(id)}/cancel`, dreamSchema);
  }

  async #call<Reply>(method: string, path: string, schema: z.ZodType<Reply>, body?: object): Promise<Reply> {
    for (let tried = 1; ; tried++) {
      this.signal?.throwIfAborted();
      const { status, text } = await this.#send(method, path, body).catch(() => ({ status: 0, text: "" }));
      if (status !== 0 && status !== 429 && status < 500) return replyIn(status, text, schema);
      if (tried === TRIES) throw new Unreachable(status === 0 ? "no connection" : `status ${status}`);
      await pause(FIRST_PAUSE_MS * 2 ** (tried - 1));
    }
  }

  async #send(method: string, path: string, body?: object): Promise<{ status: number; text: string }> {
    const response = await fetch(`${this.#origin}/v1/${path}`, {
      method,
      headers: {
        "content-type": "application/json",
        "x-api-key": this.#key,
        "anthropic-version": "2023-06-01",
        "anthropic-beta": path.startsWith("dreams") ? BETAS.dreams : BETAS.stores,
      },
      body: body && JSON.stringify(body),
      // A redirect would carry the key to another host.
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return { status: response.status, text: await response.text() };
  }
}

const filesIn = (store: string): string => `memory_stores/${encodeURIComponent(store)}/memories`;

function replyIn<Reply>(status: number, text: string, schema: z.ZodType<Reply>): Reply {
  const json = parseJson(text);
  const reply = schema.safeParse(json);
  if (status < 300 && reply.success) return reply.data;
  if (status === 401 || status === 403) {
    throw new StillroomError("unavailable", `Anthropic refused the key (${status}). Check ANTHROPIC_API_KEY.`);
  }
  const said = z.object({ error: z.object({ message: z.string() }) }).safeParse(json).data?.error.message;
  const message = `Anthropic answered ${status}: ${shorten(said ?? "its reply had an unknown shape.", 300)}`;
  throw new StillroomError(status === 404 ? "not_found" : "unavailable", message);
}
