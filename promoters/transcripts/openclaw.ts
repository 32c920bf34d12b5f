import { basename } from "node:path";
import { rowsOf, sessionRows, withinLimit } from "./database.js";
import type { Search, Transcript, TranscriptEvent } from "./events.js";
import { filesBelow, transcriptIn } from "./files.js";
import { stringOf, timeOf } from "./json.js";
import { pi } from "./pi.js";
import { eventsOf, type Interpreter } from "./records.js";

const source = "openclaw";
const SESSION_FILE = /^(?!.*\.(?:checkpoint|trajectory)\.).*\.jsonl(?:\.(?:reset|deleted)\..*)?$/;
const SESSIONS = `SELECT session_id, count(*) AS events, max(seq) AS last, max(created_at) AS time
  FROM transcript_events GROUP BY session_id`;

export function findOpenClaw(agents: string, search: Search): Transcript[] {
  const files = filesBelow(agents, SESSION_FILE, 2, search).filter((path) => /[/\\]sessions[/\\][^/\\]+$/.test(path));
  return [
    ...files.flatMap((path) => {
      return transcriptIn(path, { source, sessionId: basename(path).replace(/\.jsonl.*/, "") }, openClaw, search);
    }),
    ...filesBelow(agents, /^openclaw-agent\.sqlite$/, 2, search).flatMap((path) => sessionsIn(path, search)),
  ];
}

function sessionsIn(path: string, search: Search): Transcript[] {
  return sessionRows(path, "transcript_events", SESSIONS, search).map(({ session_id, events, last, time }) => ({
    source,
    sessionId: String(session_id),
    path,
    stamp: `${events}:${last}:${time}`,
    modifiedMs: timeOf(time)?.getTime() ?? 0,
    subagents: [],
    // The database took over from the files, so it wins over a file of the same session.
    isPreferred: true,
    async *read(): AsyncGenerator<TranscriptEvent> {
      const interpret = openClaw();
      // Only newer versions have the column `event_zstd`, hence the star.
      const sql = "SELECT *, CAST(event_json AS TEXT) AS json FROM transcript_events WHERE session_id = ? ORDER BY seq";
      let turn = 0;
      for (const row of rowsOf(path, sql, session_id)) {
        const json = row.event_zstd instanceof Uint8Array ? await unzipped(row.event_zstd) : stringOf(row.json);
        turn += 1;
        if (json === undefined) yield { kind: "skipped", reason: "broken", turn };
        else yield* withinLimit(json, turn, () => eventsOf(json, turn, interpret));
      }
    },
  }));
}

/** OpenClaw compresses events of 1 KiB or more. Undefined for one that is damaged. */
async function unzipped(bytes: Uint8Array): Promise<string | undefined> {
  const { decompress } = await import("fzstd");
  try {
    return Buffer.from(decompress(bytes)).toString();
  } catch {
    return undefined;
  }
}

export function openClaw(): Interpreter {
  return pi(withoutEnvelope, 4);
}

/** A message from a chat channel comes with its sender, its time and any system notices. A timer's is no person's. */
function withoutEnvelope(text: string): string {
  if (text.startsWith("[cron:")) return "";
  return text
    .replace(/^[^\n]{0,80}\(untrusted[^\n]{0,40}\):\s{1,4}```json[^`]{0,5000}```/gm, "")
    .replace(/^(?:System: \[.*|\[message_id: .*)/gm, "")
    .trimStart()
    .replace(/^\[[^\]\n]{0,200}\d{4}-\d\d-\d\d[^\]\n]{0,40}\] /, "");
}
