import { existsSync } from "node:fs";
import { unlessMissing } from "../../notes/errors.js";
import type { Happening } from "../../notes/events.js";
import { readNoteBytes } from "../../notes/note.js";
import { isPaused } from "../../notes/pause.js";
import type { Run, Tally } from "../../notes/run.js";
import { isWithin } from "../../notes/scope.js";
import type { Settings } from "../../notes/settings/load.js";
import { decodeText } from "../../notes/text.js";
import type { Catalog } from "../catalog/catalog.js";
import { parseDigest } from "../digest/format.js";
import { isIntact } from "../digest/store.js";
import type { Adviser } from "../model/adviser.js";
import { backlogOf, type Unread, writerMark } from "./backlog.js";
import { type Excerpt, firstThatFit, inputOf, linesOf } from "./dialogue.js";
import { Keeper } from "./keep.js";
import { LESSONS_QUESTION } from "./question.js";
import { dropReplies, lessonsIn } from "./replies.js";

/** Even a model with room for more finds fewer lessons in a longer text. */
const MAX_INPUT_BYTES = 32_000;
/** With less room than this, no exchange fits. */
const LEAST_INPUT_BYTES = 1500;

/** Has the model read the sessions that have gone quiet, newest first, until the day's budget is spent. */
export async function readSessions(catalog: Catalog, adviser: Adviser, run: Run, tally: Tally): Promise<void> {
  const { settings } = catalog.indexes;
  const { dailyTokens, quietMinutes } = settings.promote;
  const { waiting, tokensToday } = backlogOf(catalog.indexes, run.now);
  const quietSince = new Date(run.now.getTime() - quietMinutes * 60_000).toISOString();
  const due = waiting.filter(({ note, ended }) => ended <= quietSince && isWithin(note.scope, run.scope));
  const mayAsk = (): boolean => !adviser.hasStopped && tokensToday + adviser.tokens < dailyTokens;
  const room = due.length > 0 && mayAsk() ? await adviser.roomFor(LESSONS_QUESTION) : undefined;
  if (room !== undefined && room < LEAST_INPUT_BYTES) {
    tally.problems.push("The writer has no room for a session. Raise writer.contextTokens or writer.maxTokensPerRun.");
  }
  const maxBytes = Math.min(room ?? 0, MAX_INPUT_BYTES);
  const keeper = new Keeper(catalog, adviser, run, tally);
  const writer = writerMark(settings);

  /** False if a part of it is still unread. */
  async function readSession({ note, ended, through: before }: Unread, unread: Excerpt): Promise<boolean> {
    let { lines, title } = unread;
    const about = { event: "read", note: note.key, scope: note.scope, writer } as const;
    do {
      if (!mayAsk()) return false;
      const excerpt = { ...unread, title, lines: firstThatFit(lines, maxBytes) };
      const spent = adviser.meter();
      const written = excerpt.lines.length > 0 ? await lessonsIn(settings.paths, adviser, inputOf(excerpt)) : [];
      if (!written) {
        // A reply that came too late is no fault of the session's, so that try is not held against it.
        const blamed = adviser.failure?.reason === "timeout" ? undefined : writer;
        if (spent().tokens > 0) await keeper.keep(excerpt, [], () => ({ ...about, writer: blamed, ...spent() }));
        return false;
      }
      const through = excerpt.lines.at(-1)?.turn ?? before;
      [lines, title] = [lines.filter(({ turn }) => turn > through), note.title];
      const progress = { through, ended: lines.length === 0 ? ended : undefined };
      await keeper.keep(excerpt, written, (): Happening => ({ ...about, ...progress, ...spent() }));
      await dropReplies(settings.paths);
    } while (lines.length > 0);
    return true;
  }

  let read = 0;
  for (const session of maxBytes >= LEAST_INPUT_BYTES ? due : []) {
    run.signal?.throwIfAborted();
    if (!mayAsk()) break;
    const unread = await unreadTurns(settings, session);
    if (unread && (await readSession(session, unread))) read += 1;
  }
  Object.assign(tally.counts, { "sessions read": read, "sessions waiting": waiting.length - read });
}

/** Undefined for a session that must not be read now. */
async function unreadTurns({ paths }: Settings, { note, through }: Unread): Promise<Excerpt | undefined> {
  const bytes = await unlessMissing(readNoteBytes(note.path));
  const text = bytes ? decodeText(bytes) : "";
  const digest = parseDigest(text);
  if (!digest || isPaused(paths, { sessionId: digest.sessionId, cwd: digest.cwd })) return undefined;
  // The digest job is about to write this one again, with all that was said.
  if (!("format" in note.fields) && isIntact(text) && existsSync(digest.transcript)) return undefined;
  const lines = linesOf(digest, text, note.standing.muted).filter(({ turn }) => turn > through);
  return { note, session: digest.sessionId, title: through > 0 ? note.title : undefined, folder: digest.folder, lines };
}
