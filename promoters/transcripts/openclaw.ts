import { basename, join } from "node:path";
import type { Paths } from "../../notes/paths.js";
import { actionOf } from "./actions.js";
import { followBranches } from "./branches.js";
import { rowsOf, sessionRows, withinLimit } from "./database.js";
import type { Happening, Search, Transcript, TranscriptEvent } from "./events.js";
import { filesBelow, transcriptIn } from "./files.js";
import { ownWords } from "./injected.js";
import { blocksOf, type Json, objectOf, stringOf, textsOf, timeOf, unpacked } from "./json.js";
import { eventsOf, type Interpreter } from "./records.js";

const source = "openclaw";
const SESSION_FILE = /^(?!.*\.(?:checkpoint|trajectory)\.).*\.jsonl(?:\.(?:reset|deleted)\..*)?$/;
const SESSIONS = `SELECT session_id, count(*) AS events, max(seq) AS last, max(created_at) AS time
  FROM transcript_events GROUP BY session_id`;

export function findOpenClaw(paths: Paths, search: Search): Transcript[] {
  const agents = join(paths.openclaw, "agents");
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
  const follow = followBranches();
  return (record, turn) => {
    if (record.type === "session") return [{ kind: "session", cwd: stringOf(record.cwd) }];
    const id = stringOf(record.id);
    // Record ids are short, so the time is needed to tell a copy from a stranger.
    const promptId = id && record.timestamp ? `${id} ${timeOf(record.timestamp)?.getTime()}` : undefined;
    const happened = record.type === "message" ? fromMessage(objectOf(record.message), promptId) : [];
    return follow({ id, parent: stringOf(record.parentId), turn }, happened);
  };
}

function fromMessage(message: Json, id: string | undefined): Happening[] {
  const texts = textsOf(message.content);
  if (message.role === "user") {
    const text = texts
      .map((block) => ownWords(withoutEnvelope(block)))
      .join("\n\n")
      .trim();
    const origin = objectOf(message.provenance).kind ?? "external_user";
    return text && origin === "external_user" ? [{ kind: "prompt", text, id }] : [];
  }
  if (message.role === "toolResult") {
    const failed = Boolean(message.isError || objectOf(message.details).exitCode);
    return [{ kind: "result", callId: stringOf(message.toolCallId), output: texts.join("\n"), failed }];
  }
  if (message.role !== "assistant") return [];
  const happened = blocksOf(message.content).flatMap((block): Happening[] => {
    if (block.type === "text")
      return [{ kind: "reply", text: stringOf(block.text).replace(/\[\[reply_to[^\]]{0,80}\]\]/, "") }];
    if (block.type !== "toolCall") return [];
    return [
      { kind: "call", callId: stringOf(block.id), action: actionOf(stringOf(block.name), unpacked(block.arguments)) },
    ];
  });
  return message.stopReason === "aborted" ? [...happened, { kind: "interruption" }] : happened;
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
