import { z } from "zod";
import { type Environment, limitInput, messageOf, oneLine, type Session, StillroomError } from "../../memory/public.js";
import type { DialectTools } from "../dialect.js";
import { proseTool } from "../prose.js";
import { briefly } from "./record.js";
import { PREFIX, ROUTES } from "./routes.js";
import { reachSchema, typeSchema } from "./schemas.js";

type Reply<Name extends keyof typeof ROUTES> = Awaited<ReturnType<(typeof ROUTES)[Name]>>;

const REQUIRED = ["MEMORY_TENANT_ID", "MEMORY_APP_ID", "MEMORY_ACTOR_ID"];
const SIGNALS = { used: "selected", useful: "positive", not_useful: "negative" };
const TIMEOUT_MS = 10_000;

const text = z.string().min(4).max(1000);
const query = z.string().min(2).max(500);
const type = typeSchema.exclude(["profile", "pattern", "summary"]);
const memoryId = z.string().min(1).describe("An `id=` that another tool gave.");
const reason = z.string().max(200).optional();

/** The model never says who it is: the environment does. */
export function coreTools(env: Environment): DialectTools {
  const read = (name: string): string | undefined => env[name]?.trim() || undefined;
  const missing = REQUIRED.filter((name) => !read(name));
  if (missing.length > 0) {
    throw new StillroomError("invalid_settings", `Set ${missing.join(", ")}, to say whose memories these are.`);
  }
  const [tenantId, appId, actorId] = REQUIRED.map(read);
  const [spaceId, threadId, url] = ["MEMORY_SPACE_ID", "MEMORY_THREAD_ID", "MEMORY_CORE_URL"].map(read);
  const reader = { tenantId, appId, actorId, spaceId, accessThreadId: threadId };
  const source = { sourceType: "agent-tool", sourceSessionId: threadId };
  const call = <Name extends keyof typeof ROUTES>(session: Session, name: Name, body: object): Promise<Reply<Name>> =>
    (url ? post(url, name, body, read("MEMORY_CORE_API_KEY")) : ROUTES[name](session, body)) as Promise<Reply<Name>>;

  const tools = {
    remember: proseTool({
      summary: "Store one lasting fact about the user or their work.",
      access: "write",
      input: z.object({
        text,
        type: type.default("fact"),
        importance: z.number().min(0).max(1).default(0.5),
        scope: reachSchema.exclude(["app", "tenant"]).default("actor").describe("Who will see it."),
      }),
      async say(session, { type: memoryType, ...input }) {
        const observations = [{ ...reader, threadId, source, memoryType, ...input }];
        const { created, records } = await call(session, "ingest", { observations });
        const lines = records.map(({ id, text }) => `[${memoryType}] ${briefly(text)} id=${id}`);
        return `${created > 0 ? "Stored" : "Already known"}: ${lines.join()}`;
      },
    }),
    recall: proseTool({
      summary: "Search what has been remembered.",
      access: "read",
      input: z.object({ query, limit: limitInput(6, 20), types: z.array(type).optional() }),
      async say(session, { types: memoryTypes, ...input }) {
        const { hits } = await call(session, "search", { ...input, filters: { ...reader, memoryTypes } });
        const lines = hits.map(
          ({ memory, score, reasons }, nth) =>
            `${nth + 1}. [${memory.memoryType}] ${oneLine(memory.text)} (score ${score.toFixed(2)}; ${reasons.join(", ")}) id=${memory.id}`,
        );
        return lines.join("\n") || "No memories were found.";
      },
    }),
    build_context: proseTool({
      summary: "Get the user's profile and the memories that bear on a task, ready for a prompt.",
      access: "read",
      input: z.object({
        query,
        maxItems: limitInput(8, 30),
        maxChars: z.int().min(300).max(20_000).default(3000),
      }),
      say: async (session, { query, ...budget }) =>
        (await call(session, "context", { query, filters: reader, budget })).contextText || "No memories were found.",
    }),
    forget: proseTool({
      summary: "Archive a memory that is wrong or unwanted, so that it is not recalled again.",
      access: "write",
      input: z.object({ memoryId, reason }),
      async say(session, { memoryId, reason }) {
        const body = { ...reader, memoryId, status: "archived", metadata: { forgottenReason: reason } };
        return ifUpdated(await call(session, "status", body), `Archived id=${memoryId}`);
      },
    }),
    supersede: proseTool({
      summary: "Replace a memory that is out of date.",
      access: "write",
      input: z.object({ memoryId, newText: text, reason }),
      async say(session, input) {
        const reply = await call(session, "supersede", { ...reader, source, ...input });
        if (reply.failure === "identical")
          throw new StillroomError("invalid_input", "newText is identical to the old.");
        return ifUpdated(reply, `Replaced ${input.memoryId} with id=${reply.replacement?.id}`);
      },
    }),
    feedback: proseTool({
      summary: "Say whether a recalled memory helped.",
      access: "write",
      input: z.object({ memoryId, signal: z.enum(["used", "useful", "not_useful"]) }),
      async say(session, { memoryId, signal }) {
        const reply = await call(session, "feedback", { ...reader, memoryId, signal: SIGNALS[signal] });
        return ifUpdated(reply, `Recorded ${signal} for id=${memoryId}`);
      },
    }),
  };
  return { name: "memory-core", instructions: "Long-term memory for one actor. Recall before you answer.", tools };
}

function ifUpdated({ updated }: { updated: boolean }, message: string): string {
  if (updated) return message;
  throw new StillroomError("not_found", "There is no active memory with that id.");
}

async function post(url: string, route: string, body: object, key?: string): Promise<unknown> {
  try {
    const response = await fetch(`${url.replace(/\/+$/, "")}${PREFIX}/${route}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...(key && { "x-api-key": key }) },
      body: JSON.stringify(body),
      // The key must not follow a redirect.
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const reply: unknown = await response.json();
    if (response.ok) return reply;
    throw new Error(Object(reply).message ?? `status ${response.status}`);
  } catch (cause) {
    throw new StillroomError("unavailable", `The server at MEMORY_CORE_URL failed: ${messageOf(cause)}`, { cause });
  }
}
