import { z } from "zod";
import { clamped, type Environment, oneLine, type Session, StillroomError, shorten } from "../../memory/public.js";
import type { DialectTool, DialectTools } from "../dialect.js";
import { type Prose, proseTool } from "../prose.js";
import { parsed } from "../verb.js";
import { auditRows } from "./audit.js";
import { addEdge, subgraph } from "./graph.js";
import { forgetOne, list, rate } from "./memories.js";
import { recall } from "./recall.js";
import { rememberOne } from "./remember.js";
import { PREVIEW_CHARS } from "./shapes.js";
import { type Action, sleep } from "./sleep.js";
import { EVERYTHING, viewOf } from "./view.js";
import { type Page, pageNamed, pages } from "./wiki.js";

const SUMMARY = { pages: 12, leastImportance: 0.4, read: 200 };

const text = z.string().nullish();
const number = z.number().nullish();
const identityFields = { agent_id: text, user_id: text };
const addressFields = { id: text, external_id: text.describe("In place of `id`."), ...identityFields };

export function loopTools(env: Environment): DialectTools {
  const [agent_id, user_id] = [env.LOOP_MEMORY_AGENT_ID?.trim(), env.LOOP_MEMORY_USER_ID?.trim()];
  const own = (session: Session): Session => viewOf(session, EVERYTHING, { agent_id, user_id });
  const identified = (given: z.output<z.ZodObject<typeof identityFields>>): object => ({
    ...given,
    agent_id: given.agent_id || agent_id,
    user_id: given.user_id || user_id,
  });
  const tools = {
    recall: loopTool({
      summary: "Search memories, wiki pages and entities.",
      access: "read",
      input: z.object({
        query: z.string().min(1),
        limit: clamped(8, 50),
        max_chars: z.int().min(1).nullish(),
        level: z.int().min(0).max(2).default(1).describe("2 gives each memory in full."),
      }),
      async say(session, { query, limit, max_chars, level }) {
        const { memories, wiki, entities } = await recall(own(session), { q: query, limit });
        const lines = [
          ...wiki.map(pageLine),
          ...memories.map((hit) => `- ${oneLine(level === 2 ? hit.text : hit.preview)} (id=${hit.id})`),
          ...entities.map(({ name, mention_count }) => `- Entity: ${name}, in ${mention_count} notes`),
        ];
        return shorten(listOf(lines, "Nothing was found."), max_chars ?? Number.POSITIVE_INFINITY);
      },
    }),
    recent_memories: loopTool({
      summary: "List the newest memories.",
      access: "read",
      input: z.object({ limit: clamped(20, 100) }),
      async say(session, { limit }) {
        const { memories } = await list(own(session), { limit });
        const lines = memories.map(
          ({ kind, text, id }) => `- [${kind}] ${shorten(oneLine(text), PREVIEW_CHARS)} (id=${id})`,
        );
        return listOf(lines, "There are no memories yet.");
      },
    }),
    list_wiki: loopTool({
      summary: "List the newest wiki pages: what has been distilled from the memories.",
      access: "read",
      input: z.object({ limit: clamped(20, 100) }),
      say: async (session, { limit }) => listOf((await pages(own(session), limit)).map(pageLine), NO_PAGES),
    }),
    get_wiki: loopTool({
      summary: "Read one wiki page.",
      access: "read",
      input: z.object({ slug: z.string().min(1) }),
      say: async (session, { slug }) =>
        (await pageNamed(own(session), slug))?.body ?? `There is no wiki page "${slug}".`,
    }),
    wiki_summary: loopTool({
      summary: "Summarise the most important wiki pages.",
      access: "read",
      input: z.object({}),
      async say(session) {
        const shown = (await pages(own(session), SUMMARY.read))
          .filter(({ importance }) => importance >= SUMMARY.leastImportance)
          .sort((a, b) => b.importance - a.importance);
        return listOf(shown.slice(0, SUMMARY.pages).map(pageLine), NO_PAGES);
      },
    }),
    remember: loopTool({
      summary: "Store a memory. A repeat of its `external_id` updates it.",
      access: "write",
      input: z.object({
        ...{ text: z.string(), kind: text, importance: number, tags: z.array(z.string()).nullish() },
        ...{ source: text, session_id: text, external_id: text, ...identityFields },
      }),
      say: async (session, input) => `Remembered (id=${(await rememberOne(session, identified(input))).id}).`,
    }),
    forget: loopTool({
      summary: "Take a memory out of recall.",
      access: "write",
      input: z.object(addressFields),
      say: async (session, input) => `Forgot it (id=${(await forgetOne(session, identified(input))).memory_id}).`,
    }),
    feedback: loopTool({
      summary: "Say whether a memory helped. `ignore` forgets it.",
      access: "write",
      input: z.object({ value: z.enum(["up", "down", "ignore"]), ...addressFields }),
      async say(session, input) {
        const { value, memory_id } = await rate(session, identified(input));
        return `Recorded ${value} (id=${memory_id}).`;
      },
    }),
    remember_edge: loopTool({
      summary: "State how two entities are related.",
      access: "write",
      input: z.object({ src: z.string(), dst: z.string(), kind: text, weight: number, evidence_id: text }),
      say: async (session, input) => `Remembered: ${edgeLine(await addEdge(session, input))}`,
    }),
    subgraph: loopTool({
      summary: "Show the edges around the entities that a query names.",
      access: "read",
      input: z.object({ query: text, q: text.describe("In place of `query`."), max_nodes: number, max_edges: number }),
      async say(session, input) {
        const { nodes, edges } = await subgraph(own(session), { ...input, q: input.query ?? input.q });
        const lines = [
          ...nodes.map(({ name, kind }) => `- ${name} (${kind})`),
          ...edges.map((one) => `- ${edgeLine(one)}`),
        ];
        return listOf(lines, "The query names no known entity.");
      },
    }),
    cognitive_sleep: loopTool({
      summary: "Find memories that are stale, of low value or duplicates. With `apply`, retire them.",
      access: "write",
      input: z.object({
        apply: z.boolean().default(false),
        ...{ stale_days: number, min_score: number, min_importance: number, low_value: number },
      }),
      say: async (session, input) => listOf((await sleep(session, input)).actions.map(actionLine), "Nothing to tidy."),
    }),
    audit: loopTool({
      summary: "List what sleep has suggested and done, newest first.",
      access: "read",
      input: z.object({ kind: text, action: text, limit: clamped(50, 1000) }),
      say: async (session, input) =>
        listOf((await auditRows(session, input)).rows.map(actionLine), "There are no rows."),
    }),
  };
  return {
    name: "loop-memory",
    instructions: "Long-term memory. Recall before you answer, and remember what will still matter.",
    tools,
  };
}

/** Loop Memory tells of a failure in prose, even of bad arguments. So the schema is shown, but checked here. */
function loopTool<Input extends z.ZodObject>({ input, say, ...about }: Prose<Input>): DialectTool {
  const { properties, required } = z.toJSONSchema(input, { io: "input" });
  return proseTool({
    ...about,
    input: z.looseObject({}).meta({ properties, required }),
    async say(session, given) {
      try {
        return await say(session, parsed(input, given));
      } catch (error) {
        if (error instanceof StillroomError) return `That failed: ${error.message}`;
        throw error;
      }
    },
  });
}

const NO_PAGES = "There are no wiki pages yet.";

const listOf = (lines: readonly string[], otherwise: string): string => lines.join("\n") || otherwise;
const pageLine = ({ title, slug, summary }: Page): string => `- Wiki: ${title} (slug=${slug}): ${oneLine(summary)}`;
const edgeLine = ({ src, kind, dst }: { src: string; kind: string; dst: string }): string => `${src} ${kind} ${dst}`;
const actionLine = ({ kind, action, target_text, target_id, reason }: Action): string =>
  `- ${kind}, ${action}: ${oneLine(target_text)} (id=${target_id}): ${reason}`;
