import { z } from "zod";
import {
  extractStatements,
  metadataFacet,
  narrowedToWrite,
  notesIn,
  notesNumbered,
  openScreen,
  perform,
  RAW_TURN,
  remember,
  type Session,
  settingsOf,
  sha256,
  textInput,
} from "../../memory/public.js";
import { configOf } from "./admin.js";
import { instantInput, rowInput, sessionInput, verb } from "./request.js";
import { idOf, SESSION_ID, TEXT_HASH } from "./rows.js";
import { DEFAULT, HOT, inNamespace, ofAgent, projectOf } from "./tiers.js";

const REPEAT_MS = 3_600_000;
const IMPORTANT = 0.8;
const LAST_MS = Date.parse("9999-12-31T00:00Z");

const hintsInput = z.object({
  importance: z.number().min(0).max(1).optional(),
  topic: z.string().max(128).optional(),
  entities: z.array(z.string()).optional(),
  supersedes: rowInput.optional(),
  retention: z.enum(["normal", "important", "permanent"]).optional(),
  type: z.enum(["fact", "event", "decision", "preference", "correction", "error"]).optional(),
});

export const add = verb(
  "write",
  "Store an event in the hot tier. A query finds it once it has been consolidated.",
  {
    content: textInput,
    metadata: z.record(z.string(), z.unknown()).default({}),
    outcome_type: z.enum(["neutral", "error", "success", "decision", "observation"]).default("neutral"),
    hints: hintsInput.optional(),
    session_id: sessionInput.optional(),
    occurred_at: z.union([z.int().min(0).max(LAST_MS), instantInput]).optional(),
  },
  async (outer, input) => {
    const { agent_id, content, metadata, outcome_type, session_id } = input;
    const scope = { agent: agent_id, project: projectOf(input.namespace) };
    const writer = narrowedToWrite(outer, { ...scope, session: session_id === DEFAULT ? undefined : session_id });
    const text = (await openScreen(settingsOf(outer))).text(content);
    const hash = sha256(text).slice(0, 16);
    const [twin] = notesIn(inNamespace(outer, input, HOT, metadataFacet(TEXT_HASH, hash)), {}, { order: "saved" });
    const findings = masksIn(text) - masksIn(content);
    const classification = {
      sensitivity: findings > 0 ? "restricted" : "public",
      findings_count: findings,
      redacted: findings > 0,
    };
    if (twin && Date.now() - Date.parse(twin.modifiedAt) < REPEAT_MS) {
      return { id: idOf(twin.key), agent_id, created_at: twin.modifiedAt, deduplicated: true, classification };
    }

    // The guide's client passes its options where this one takes metadata.
    const hints = { ...hintsInput.safeParse(metadata.hints).data, ...input.hints };
    const older = hints.supersedes ?? rowInput.safeParse(metadata.supersedesId).data;
    const occurred = input.occurred_at === undefined ? undefined : new Date(input.occurred_at).toISOString();
    const isExtracted = configOf(outer).has("ENABLE_LLM_INGEST");
    const memory = await perform(remember, writer, {
      text,
      tier: "session",
      kind: hints.type,
      createdAt: occurred,
      importance: hints.importance ?? ((hints.retention ?? "normal") === "normal" ? undefined : IMPORTANT),
      expires: hints.retention === "permanent" ? "never" : undefined,
      tags: hints.topic ? [hints.topic] : undefined,
      entities: hints.entities,
      supersedes: notesNumbered(ofAgent(outer, { agent_id }), older === undefined ? [] : [older]).map(({ key }) => key),
      metadata: stamped(outer, {
        ...metadata,
        ...(outcome_type !== "neutral" && { _outcome_type: outcome_type }),
        ...(occurred && { _occurred_at: occurred }),
        [TEXT_HASH]: hash,
        ...(isExtracted && { [RAW_TURN]: true }),
        [SESSION_ID]: session_id ?? DEFAULT,
      }),
    });
    if (isExtracted) await extractStatements(writer, [memory.id]);
    return { id: idOf(memory.id), agent_id, created_at: memory.updatedAt, deduplicated: false, classification };
  },
);

const masksIn = (text: string): number => text.split("[redacted:").length - 1;

/** `_client_id` is the OAuth2 client's, and never the caller's to set. */
export function stamped({ caller }: Session, { _client_id: _, ...metadata }: Record<string, unknown>): object {
  const client = /^oauth:(.+)$/s.exec(caller.name)?.[1];
  return client ? { ...metadata, _client_id: client } : metadata;
}
