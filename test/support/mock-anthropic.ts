import type { BetaDream, DreamCreateParams } from "@anthropic-ai/sdk/resources/beta/dreams";
import type {
  BetaManagedAgentsMemory,
  BetaManagedAgentsMemoryStore,
} from "@anthropic-ai/sdk/resources/beta/memory-stores/index";
import { sha256 } from "../../notes/text.js";
import { mockServer, sendJson } from "./mock-server.js";

const PAGE = 2;

/**
 * Memory Stores and Dreams, in the shapes of the SDK's types. A store maps paths to texts. A dream copies its store,
 * lets `state.curate` change the copy, and is complete when it is next asked for. `state.status` fails every request.
 */
export async function mockAnthropic() {
  const stores = new Map<string, Map<string, string>>();
  const dreams = new Map<string, BetaDream>();
  const state = { status: 0, curate(_files: Map<string, string>) {} };
  const now = new Date().toISOString();

  function createStore(name: string, files: Iterable<[string, string]> = []): BetaManagedAgentsMemoryStore {
    const id = `memstore_${stores.size}`;
    stores.set(id, new Map(files));
    return {
      id,
      type: "memory_store",
      name,
      description: "",
      metadata: {},
      archived_at: null,
      created_at: now,
      updated_at: now,
    };
  }

  function memoryAt(store: string, path: string, view?: string | null): BetaManagedAgentsMemory {
    const content = stores.get(store)?.get(path) ?? "";
    return {
      id: `mem_${Buffer.from(path).toString("hex")}`,
      type: "memory",
      path,
      content: view === "full" ? content : null,
      content_sha256: sha256(content),
      content_size_bytes: Buffer.byteLength(content),
      memory_store_id: store,
      memory_version_id: "memver_0",
      created_at: now,
      updated_at: now,
    };
  }

  function createDream({ inputs, model, instructions = null }: DreamCreateParams): BetaDream {
    const files = new Map(stores.get(inputs.find((input) => input.type === "memory_store")?.memory_store_id ?? ""));
    state.curate(files);
    const usage = { input_tokens: 0, output_tokens: 0, cache_creation_input_tokens: 0, cache_read_input_tokens: 0 };
    const pending: BetaDream = {
      id: `drm_${dreams.size}`,
      type: "dream",
      status: "pending",
      inputs,
      instructions,
      model: typeof model === "string" ? { id: model } : { id: model.id },
      output_behavior: { type: "create_new" },
      outputs: [],
      session_id: null,
      usage,
      error: null,
      created_at: now,
      ended_at: null,
      archived_at: null,
    };
    dreams.set(pending.id, {
      ...pending,
      status: "completed",
      outputs: [{ type: "memory_store", memory_store_id: createStore("output", files).id }],
      usage: { ...usage, input_tokens: 1000, output_tokens: 100 },
    });
    return pending;
  }

  function answer(method: string | undefined, url: URL, body: any): unknown {
    const [, , kind, id, , memoryId] = url.pathname.split("/");
    if (kind === "dreams") return id ? dreams.get(id) : createDream(body);
    if (!id) return createStore(body.name);
    const files = stores.get(id);
    if (!files) return undefined;
    if (method === "GET") {
      const start = Number(url.searchParams.get("page"));
      const data = [...files.keys()]
        .slice(start, start + PAGE)
        .map((path) => memoryAt(id, path, url.searchParams.get("view")));
      return { data, next_page: start + PAGE < files.size ? String(start + PAGE) : null };
    }
    const path = memoryId ? Buffer.from(memoryId.slice("mem_".length), "hex").toString() : body.path;
    if (files.has(path) !== Boolean(memoryId)) return undefined;
    if (method === "DELETE") return files.delete(path) && { id: memoryId, type: "memory_deleted" };
    files.set(path, body.content);
    return memoryAt(id, path);
  }

  const server = await mockServer(({ path, body, headers }, response) => {
    const beta = path.startsWith("/v1/dreams") ? "dreaming-2026-04-21" : "agent-memory-2026-07-22";
    const refusal = state.status || (headers["x-api-key"] ? headers["anthropic-beta"] !== beta && 400 : 401);
    const reply = refusal ? undefined : answer(response.req.method, new URL(path, "http://localhost"), body);
    if (reply) return sendJson(response, 200, reply);
    sendJson(response, refusal || 404, { type: "error", error: { type: "api_error", message: "No." } });
  });
  return { ...server, stores, state };
}
