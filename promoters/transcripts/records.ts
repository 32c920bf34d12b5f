import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { parseJson } from "../../notes/json.js";
import { LIMITS } from "../../notes/limits.js";
import type { Happening, TranscriptEvent } from "./events.js";
import { type Json, objectOf, timeOf } from "./json.js";
import { withoutLongStrings } from "./long-strings.js";

/** Turns one record into what happened in it. It may keep what it has seen, so each reading makes its own. */
export type Interpreter = (record: Json, turn: number) => Happening[];

const NEWLINE = 0x0a;
const RETURN = 0x0d;
const SMALL_LINE_BYTES = 256 * 1024;

/** Streams a JSONL file, compressed if its name ends in `.zst`. Holds one line at a time, and none past the limit. */
export async function* readJsonLines(path: string, interpret: Interpreter): AsyncGenerator<TranscriptEvent> {
  // One buffer for every line, since the collector is slow to free large ones.
  let line = Buffer.allocUnsafe(SMALL_LINE_BYTES);
  let size = 0;
  let turn = 1;
  const finishLine = (): TranscriptEvent[] => {
    if (size > LIMITS.transcriptLineBytes) return [{ kind: "skipped", reason: "too long", turn }];
    return eventsOf(withoutLongStrings(line.subarray(0, size)), turn, interpret);
  };
  const chunks: AsyncIterable<Buffer> = path.endsWith(".zst") ? decompress(path) : createReadStream(path);
  for await (const chunk of withLineFeeds(chunks)) {
    for (let from = 0; from < chunk.length; ) {
      const newline = chunk.indexOf(NEWLINE, from);
      const end = newline < 0 ? chunk.length : newline;
      if (size + end - from > line.length && line.length < LIMITS.transcriptLineBytes) {
        const larger = Buffer.allocUnsafe(LIMITS.transcriptLineBytes);
        line.copy(larger);
        line = larger;
      }
      if (size < line.length) chunk.copy(line, size, from, end);
      size += end - from;
      if (newline < 0) break;
      for (const event of finishLine()) yield event;
      [size, turn, from] = [0, turn + 1, end + 1];
    }
  }
  // A last line that starts as a record does, and does not parse, is still being written.
  const isUnfinished = line.toString("utf8", 0, Math.min(size, 100)).trimStart().startsWith("{");
  yield* finishLine().filter((event) => !isUnfinished || event.kind !== "skipped" || event.reason !== "broken");
}

/** A carriage return that ends a line by itself becomes a line feed. JSON escapes those within its strings. */
async function* withLineFeeds(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let endedInReturn = false;
  for await (const chunk of chunks) {
    const start = endedInReturn && chunk[0] === NEWLINE ? 1 : 0;
    endedInReturn = chunk.at(-1) === RETURN;
    for (let at = chunk.indexOf(RETURN); at >= 0; at = chunk.indexOf(RETURN, at + 1)) {
      if (chunk[at + 1] !== NEWLINE) chunk[at] = NEWLINE;
    }
    yield chunk.subarray(start);
  }
}

/** The events of one record given as JSON text. */
export function eventsOf(line: string, turn: number, interpret: Interpreter): TranscriptEvent[] {
  // Trimming also drops a BOM.
  const json = line.trim();
  if (json === "") return [];
  const parsed = json.startsWith("{") ? parseJson(json) : undefined;
  return parsed ? eventsIn(objectOf(parsed), turn, interpret) : [{ kind: "skipped", reason: "broken", turn }];
}

function eventsIn(record: Json, turn: number, interpret: Interpreter): TranscriptEvent[] {
  const time = timeOf(record.timestamp ?? record.Timestamp ?? record.TIMESTAMP ?? record.ts);
  return interpret(record, turn).map((happening) => ({ ...happening, turn, time }));
}

/** Reads a file that is one JSON document, held to the limit on a line. A turn is a record's place among `recordsOf`. */
export async function* readJsonFile(
  path: string,
  recordsOf: (document: unknown) => Json[],
  interpret: Interpreter,
): AsyncGenerator<TranscriptEvent> {
  if ((await stat(path)).size > LIMITS.transcriptLineBytes)
    return yield { kind: "skipped", reason: "too long", turn: 1 };
  const document = parseJson((await readFile(path, "utf8")).trim());
  if (!document) return yield { kind: "skipped", reason: "broken", turn: 1 };
  for (const [place, record] of recordsOf(document).entries()) yield* eventsIn(record, place + 1, interpret);
}

async function* decompress(path: string): AsyncGenerator<Buffer> {
  const { Decompress } = await import("fzstd");
  const ready: Buffer[] = [];
  const stream = new Decompress((data) => void ready.push(Buffer.from(data)));
  // Four bytes can stand for 128 KB, so the input is taken in small pieces.
  for await (const chunk of createReadStream(path, { highWaterMark: 2048 })) {
    try {
      stream.push(chunk);
    } catch {
      // What came before the damage stands, and the rest counts as one broken line.
      yield* [...ready, Buffer.from("?\n")];
      return;
    }
    yield* ready.splice(0);
  }
}
