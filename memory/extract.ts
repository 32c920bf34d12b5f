import { setTimeout as pause } from "node:timers/promises";
import { isLesson } from "../notes/note.js";
import { makeQueue } from "../notes/queue.js";
import { quietRun } from "../notes/run.js";
import { withCatalog } from "../promoters/catalog/follow.js";
import { readTurns } from "../promoters/lessons/turns.js";
import { Adviser } from "../promoters/model/adviser.js";
import { noteWithId } from "./lookup.js";
import { isVisible, type Memory, memoriesOf } from "./memory.js";
import type { Session } from "./operation.js";

/** Some clients give up on a request after ten seconds. */
const WAIT_MS = 8000;

const oneAtATime = makeQueue();

/**
 * Has the writer read these raw turns now, and returns the statements that it drew from them. If that takes long, it goes
 * on behind the reply. It never fails a write: whatever stays unread, the promote job reads later, and reports on.
 */
export async function extractStatements(session: Session, ids: readonly string[]): Promise<Memory[]> {
  const { indexes } = session;
  const turns = ids.flatMap((id) => noteWithId(session, id) ?? []);
  const read = async (): Promise<void> => {
    const run = quietRun("promote");
    const adviser = await Adviser.open(indexes.settings, run);
    if (!adviser) return;
    const tally = { counts: {}, problems: [] };
    await withCatalog(indexes, (catalog) => readTurns(catalog, adviser, run, tally, turns)).finally(() =>
      adviser.close(),
    );
  };
  await Promise.race([oneAtATime(read).catch(() => {}), pause(WAIT_MS, undefined, { ref: false })]);
  const drawn = turns.flatMap(({ row }) => indexes.metadata.referrers(row, "promoted_from"));
  const statements = new Map(
    drawn.filter((note) => isLesson(note) && isVisible(session, note)).map((note) => [note.key, note]),
  );
  return (await memoriesOf(session, [...statements.values()])).filter(({ status }) => status === "active");
}
