import { z } from "zod";
import {
  audit,
  FINDINGS,
  memoriesOf,
  noteWithId,
  perform,
  type Session,
  sliceWhole,
  untidy,
} from "../../memory/public.js";
import { verb } from "../verb.js";
import { count, name, request } from "./request.js";
import { secondsOf } from "./shapes.js";
import { type Action, SLEEP_KINDS, TARGET_CHARS } from "./sleep.js";
import { loopIdOf, MEMORIES, viewOf } from "./view.js";

const PAGE = 1000;
const MAX_PAGES = 20;

type Page = z.output<typeof audit.output>;
type Row = Action & { id: string; ts: number };

const detailsSchema = z.object({
  outcome: z.string(),
  finding: z.enum(FINDINGS).optional(),
  reason: z.string().default("it was put back"),
  worth: z.number(),
  into: z.string().optional(),
  undone: z.string().optional(),
});

/** An entry's id is a UUID, which is 32 hex digits once its hyphens are gone. */
const rowId = (uuid: string): string => uuid.replaceAll("-", "");
const entryId = (id: string): string => id.replace(/^(\w{8})(\w{4})(\w{4})(\w{4})(\w{12})$/, "$1-$2-$3-$4-$5");

export const auditRows = verb(
  "read",
  request({ kind: name.optional(), action: name.optional(), limit: count(200, PAGE) }),
  async (outer, { kind, action, limit }) => {
    const session = viewOf(outer, MEMORIES);
    const rows: Row[] = [];
    let cursor: string | undefined;
    for (let read = 0; read < MAX_PAGES && rows.length < limit; read++) {
      const { entries, next }: Page = await perform(audit, session, { event: "tidy", cursor, limit: PAGE });
      for (const entry of entries) {
        const row = rowOf(session, entry);
        if (rows.length === limit || row.kind !== (kind ?? row.kind) || row.action !== (action ?? row.action)) continue;
        rows.push({ ...row, target_text: await textOfMemory(session, entry.note) });
      }
      if (next === undefined) break;
      cursor = next;
    }
    return { rows, count: rows.length };
  },
);

export const revert = verb("write", request({ id: name }), async (session, { id }) => {
  await untidy.run(viewOf(session, MEMORIES), { id: entryId(id) });
  return { ok: true };
});

function rowOf(session: Session, entry: Page["entries"][number]): Omit<Row, "target_text"> {
  const { outcome, finding, reason, worth, into, undone } = detailsSchema.parse(entry.details);
  const idOf = (key = ""): string => {
    const note = noteWithId(session, key);
    return note ? loopIdOf(note) : key;
  };
  return {
    id: rowId(entry.id),
    ts: secondsOf(entry.time),
    kind: finding ? SLEEP_KINDS[finding] : "revert",
    action: outcome === "suggested" ? "suggest" : outcome,
    target_kind: "memory",
    target_id: undone ? rowId(undone) : idOf(entry.note),
    reason,
    score: worth,
    payload: { ...(into && { other_id: idOf(into) }), ...(undone && { memory_id: idOf(entry.note) }) },
  };
}

/** The journal holds no text, so it comes from the note, for as long as that is there. */
async function textOfMemory(session: Session, key = ""): Promise<string> {
  const note = noteWithId(session, key);
  const [memory] = await memoriesOf(session, note ? [note] : []);
  return sliceWhole(memory?.text ?? "", TARGET_CHARS);
}
