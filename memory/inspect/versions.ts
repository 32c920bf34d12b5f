import { readFile } from "node:fs/promises";
import { z } from "zod";
import { mayRead, narrowed, seesAll, tokenOf } from "../../access/caller.js";
import { readVersions } from "../../archive/versions.js";
import type { FileRecord } from "../../indexers/metadata/record.js";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import { withoutMuted } from "../../notes/muting.js";
import { parseNote } from "../../notes/note.js";
import { scopeKeyOf } from "../../notes/scope.js";
import { decodeText, sha256, shorten } from "../../notes/text.js";
import { differences, type NoteVersion, noteHistory, withDiffs } from "../archive/history.js";
import { scopeInput } from "../inputs.js";
import { idInput, MAX_TEXT_CHARS } from "../memory.js";
import { defineOperation, type Session } from "../operation.js";
import { liveOrDeparted } from "./find.js";

const MAX_VERSIONS = 200;
const UNREACHABLE = "The archive is not answering. Try again when it is mounted.";

export const shaInput = z
  .string()
  .regex(/^[0-9a-f]{6,64}$/i, "give a version's SHA-256, or its first six digits or more");

export const versions = defineOperation({
  summary: `List a note's versions, also if it expired or was deleted, oldest first. A scoped token gets the newest ${MAX_VERSIONS}.`,
  access: "read",
  input: z.object({
    id: idInput.describe("Its id, path or `collection/path`."),
    diffs: z.boolean().optional().describe("Also give each version's difference from the one before."),
    ...scopeInput.shape,
  }),
  output: z.object({
    id: z.string(),
    path: z.string(),
    file: z.string(),
    versions: z.array(
      z.object({
        time: z.string(),
        sha: z.string().nullable().describe("Null: the note was gone."),
        actor: z.string().optional().describe("Absent for an edit by hand."),
        diff: z.string().optional().describe("The hunks of a unified diff. Absent if either could not be read."),
      }),
    ),
    degraded: z.array(z.string()),
  }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const note = await liveOrDeparted(session, input.id);
    const { key: id, path, file } = note;
    const listed = await versionsFor(session, note);
    const history = input.diffs ? await withDiffs(session.indexes, note, listed) : { versions: listed, degraded: [] };
    return { id, path, file, ...history };
  },
});

export const difference = defineOperation({
  summary: "The difference between two versions of a note, and the text of the later.",
  access: "read",
  input: z.object({
    id: idInput.describe("Its id, path or `collection/path`."),
    from: shaInput.optional().describe("Default: the version before `to`."),
    to: shaInput.optional().describe("Default: the latest."),
    ...scopeInput.shape,
  }),
  output: z.object({
    from: z.string().nullable().describe("Null for the first version."),
    to: z.string(),
    diff: z.string().describe("The hunks of a unified diff."),
    text: z.string(),
  }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const note = await liveOrDeparted(session, input.id);
    const shas = (await versionsFor(session, note)).flatMap(({ sha }) => sha ?? []);
    const to = pickVersion(shas, input.to ?? shas.at(-1) ?? "none", "to");
    const from = input.from ? pickVersion(shas, input.from, "from") : (shas[shas.lastIndexOf(to) - 1] ?? null);
    const texts = await textsOf(session, note, from ? [from, to] : [to]);
    const { muted } = session.indexes.metadata.standing(note.key);
    const [before, after] = [from ? texts.get(from) : "", texts.get(to)].map(
      (text) => text && withoutMuted(text, muted),
    );
    if (before === undefined || after === undefined) throw new StillroomError("archive_missing", UNREACHABLE);
    const diff = differences(before, after, 3);
    return { from, to, diff: shorten(diff, MAX_TEXT_CHARS * 2), text: shorten(after, MAX_TEXT_CHARS) };
  },
});

/** A path may once have held another scope's note, so for a token each earlier version is read and checked. */
export async function versionsFor(session: Session, note: FileRecord): Promise<NoteVersion[]> {
  const { caller, indexes } = session;
  const whole = await noteHistory(indexes, note);
  if (seesAll(tokenOf(caller))) return whole;
  const all = whole.slice(-MAX_VERSIONS);
  const texts = await textsOf(
    session,
    note,
    all.flatMap(({ sha }) => sha ?? []),
  );
  const isOwn = (version?: NoteVersion): boolean => {
    const text = texts.get(version?.sha ?? "");
    const scope = text === undefined ? undefined : parseNote(text, note.path).scope;
    return scope !== undefined && (scopeKeyOf(scope) === scopeKeyOf(note.scope) || mayRead(caller, scope));
  };
  return all.filter((version, place) => isOwn(version.sha === null ? all[place - 1] : version));
}

export function pickVersion(shas: readonly string[], start: string, field: string): string {
  const [sha, other] = new Set(shas.filter((one) => one.startsWith(start.toLowerCase())));
  if (sha && !other) return sha;
  throw new StillroomError("not_found", `No single version of the note starts with ${start}.`, { field });
}

/** Those that can be read. The archive is asked from another process, and given up on if its mount hangs. */
async function textsOf({ indexes }: Session, note: FileRecord, shas: readonly string[]): Promise<Map<string, string>> {
  const live = await unlessMissing(readFile(note.path));
  const present = live && sha256(live);
  const found = await readVersions(
    indexes.settings,
    shas.filter((sha) => sha !== present),
  ).catch((cause) => {
    throw cause instanceof StillroomError ? new StillroomError("unavailable", UNREACHABLE, { cause }) : cause;
  });
  if (live && present) found.set(present, live);
  return new Map([...found].map(([sha, bytes]) => [sha, decodeText(bytes)]));
}
