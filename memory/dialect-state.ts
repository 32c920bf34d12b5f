import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import type { z } from "zod";
import { reaches } from "../access/caller.js";
import { StillroomError, unlessMissing } from "../notes/errors.js";
import { parseJson } from "../notes/json.js";
import { withLock } from "../notes/lock.js";
import type { Paths } from "../notes/paths.js";
import { scopeKeyOf } from "../notes/scope.js";
import { fingerprint } from "../notes/text.js";
import { writeDurably } from "../notes/write.js";
import type { Session } from "./operation.js";

export interface DialectState<Item> {
  read(session: Session): Promise<Item[]>;
  /** No other change comes between the reading and the writing, in any process. */
  change(session: Session, changed: (items: Item[]) => Item[]): Promise<void>;
}

const QUOTING = "dialects/quoting";

/**
 * A dialect's own bookkeeping, which is no memory: a list for each scope, in a file among Stillroom's state. If it
 * `mayQuoteNotes`, every purge empties it.
 */
export function dialectState<Item>(
  name: string,
  schema: z.ZodType<Item>,
  { mayQuoteNotes = false } = {},
): DialectState<Item> {
  const folder = `${mayQuoteNotes ? QUOTING : "dialects"}/${name}`;
  const pathFor = ({ indexes, caller }: Session): string =>
    join(indexes.settings.paths.state, folder, `${fingerprint(scopeKeyOf(caller.scope))}.json`);

  async function read(session: Session): Promise<Item[]> {
    if (!reaches(session.caller, session.caller.scope)) return [];
    const text = await unlessMissing(readFile(pathFor(session), "utf8"));
    const { data } = schema.array().safeParse(parseJson(text ?? "[]"));
    if (data) return data;
    throw new StillroomError("unavailable", `A file in ${folder} of the state folder is damaged. Delete it.`);
  }

  return {
    read,
    change: (session, changed) =>
      withLock(session.indexes.settings.paths, name, async () => {
        await writeDurably(pathFor(session), JSON.stringify(changed(await read(session))));
      }),
  };
}

export async function eraseQuotingState(paths: Paths): Promise<void> {
  const folder = join(paths.state, QUOTING);
  for (const name of (await unlessMissing(readdir(folder))) ?? []) {
    await withLock(paths, name, () => rm(join(folder, name), { recursive: true, force: true }));
  }
}
