import { z } from "zod";
import {
  EVERY_NOTE,
  eachMemory,
  entriesFor,
  FORGOTTEN,
  forgetAll,
  memoriesOf,
  moveMemory,
  type NoteRecord,
  notesIn,
  notesNumbered,
  perform,
  revive,
  type Session,
  StillroomError,
} from "../../memory/public.js";
import { countInput, instantInput, rowInput, verb } from "./request.js";
import { idOf, metadataOf } from "./rows.js";
import { destination, HOT, inNamespace, namespaceOf, ofAgent, WARM } from "./tiers.js";

export const COLD = { ...EVERY_NOTE, where: FORGOTTEN };

const tableOf = ({ tier }: { tier?: string }): string => (tier === "session" ? "hot_tier" : "warm_tier");

export const clear = verb(
  "write",
  "Move all of an agent's memories to the cold tier.",
  {},
  async (outer, { agent_id }) => {
    const notes = await forgetAll(ofAgent(outer, { agent_id }), { where: { any: [HOT, WARM] } });
    const hot = notes.filter(({ tier }) => tier === "session");
    return { agent_id, hot_archived: hot.length, warm_archived: notes.length - hot.length };
  },
);

export const cold = verb(
  "read",
  "List or search the memories that were cleared, evicted or forgotten, the latest first.",
  {
    q: z.string().optional().describe("Part of the text, in any letter case."),
    from: instantInput.optional().describe("Archived at this time, or later."),
    to: instantInput.optional(),
    source_table: z.enum(["hot_tier", "warm_tier"]).optional(),
    limit: countInput(50, 500),
    offset: countInput(0, Number.MAX_SAFE_INTEGER, 0),
  },
  async (outer, { q, from = "", to, source_table, limit, offset, ...place }) => {
    const session = inNamespace(outer, place);
    const archivedAt = (note: string): string =>
      entriesFor(session, { note, event: "forget", limit: 1 })[0]?.time ?? "";
    const dated = notesIn(session, COLD)
      .filter((note) => !source_table || tableOf(note) === source_table)
      .map((note) => ({ note, time: archivedAt(note.key) }))
      .filter(({ time }) => time >= from && (!to || time <= to))
      .sort((a, b) => b.time.localeCompare(a.time))
      .map(({ note }) => note);
    const notes = q ? await holding(session, dated, q.toLowerCase()) : dated;
    const rows = (await memoriesOf(session, notes.slice(offset, offset + limit))).map((memory) => ({
      id: idOf(memory.id),
      agent_id: place.agent_id,
      source_table: tableOf(memory),
      source_id: idOf(memory.id),
      content: memory.text,
      metadata: metadataOf(memory),
      archived_at: archivedAt(memory.id),
      original_created_at: memory.createdAt,
      namespace: namespaceOf(memory.project),
    }));
    return { rows, total: notes.length };
  },
);

/** No index holds a forgotten note's text, so the files are read. */
async function holding(session: Session, notes: readonly NoteRecord[], part: string): Promise<NoteRecord[]> {
  const found = new Set<string>();
  for await (const { id, text } of eachMemory(session, notes)) if (text.toLowerCase().includes(part)) found.add(id);
  return notes.filter(({ key }) => found.has(key));
}

export const restore = verb(
  "write",
  "Bring a cold memory back to the warm tier: in `namespace` if that is given, else where it was.",
  { cold_id: rowInput },
  async (outer, { agent_id, cold_id, namespace }) => {
    const session = ofAgent(outer, { agent_id });
    const into = namespace ? destination(outer, namespace) : undefined;
    const [note] = notesNumbered(session, [cold_id], EVERY_NOTE);
    // MemForge keeps the cold row, so one that was restored before may be asked for again.
    if (!note || entriesFor(session, { note: note.key, event: "forget", limit: 1 }).length === 0) {
      throw new StillroomError("not_found", `Cold tier row ${cold_id} was not found.`);
    }
    const { text } = await perform(revive, session, { id: note.key });
    if (note.tier === "session" || (into && into.project !== note.scope.project)) {
      await moveMemory(session, note.key, into);
    }
    return { warm_tier_id: idOf(note.key), cold_tier_id: idOf(note.key), content: text };
  },
);
