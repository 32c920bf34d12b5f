import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { MAX_LINES, PAGE_BYTES } from "../memory/transfer/export.js";
import type { Imported } from "../memory/transfer/import.js";
import { codeOf, StillroomError, unlessMissing } from "../notes/errors.js";
import type { Scope } from "../notes/scope.js";
import { writeDurably } from "../notes/write.js";
import { call } from "./call.js";
import { IMPORT_FORMATS, linesOfFile } from "./import-formats.js";
import type { Terminal } from "./terminal.js";

type Tally = Omit<Imported, "run"> & { runs: string[] };

/** Returns how many notes it wrote. A file appears whole, or not at all. */
export async function exportTo(terminal: Terminal, scope: Scope, output?: string): Promise<number> {
  let count = 0;
  async function* pages(): AsyncGenerator<Buffer> {
    let cursor: string | undefined;
    do {
      const { lines, next } = await call(
        terminal,
        "export",
        { ...scope, cursor },
        { isContinuation: cursor !== undefined },
      );
      [count, cursor] = [count + lines.length, next];
      yield Buffer.from(lines.map((line) => `${line}\n`).join(""));
    } while (cursor !== undefined);
  }
  try {
    await (output ? writeDurably(resolve(output), pages()) : pipeline(pages(), process.stdout, { end: false }));
  } catch (error) {
    // The reader has all that it wanted, as with `| head`.
    if (codeOf(error) !== "EPIPE") throw error;
  }
  return count;
}

export async function importFrom(
  terminal: Terminal,
  file: string,
  options: Scope & { overwrite?: boolean },
): Promise<Tally> {
  const tally: Tally = { imported: 0, unchanged: 0, kept: 0, errors: [], runs: [] };
  let before = 0;
  for await (const { lines, bytes } of batchesOf(await linesIn(file))) {
    const how = { isContinuation: before > 0, isOversized: bytes > PAGE_BYTES };
    const result = await call(terminal, "import", { ...options, lines }, how);
    for (const outcome of ["imported", "unchanged", "kept"] as const) tally[outcome] += result[outcome];
    tally.errors.push(...result.errors.map(({ line, message }) => ({ line: before + line, message })));
    if (result.imported > 0) tally.runs.push(result.run);
    before += lines.length;
  }
  return tally;
}

async function linesIn(file: string): Promise<Iterable<string> | AsyncIterable<string>> {
  const found = await unlessMissing(stat(file));
  if (!found || found.isDirectory()) throw new StillroomError("invalid_input", `There is no file at ${file}.`);
  for (const format of IMPORT_FORMATS) {
    const lines = await format(file);
    if (lines) return lines;
  }
  return linesOfFile(file);
}

async function* batchesOf(
  lines: Iterable<string> | AsyncIterable<string>,
): AsyncGenerator<{ lines: string[]; bytes: number }> {
  let batch = { lines: [] as string[], bytes: 0 };
  for await (const line of lines) {
    const bytes = Buffer.byteLength(line);
    if (batch.lines.length === MAX_LINES || (batch.bytes > 0 && batch.bytes + bytes > PAGE_BYTES)) {
      yield batch;
      batch = { lines: [], bytes: 0 };
    }
    batch.lines.push(line);
    batch.bytes += bytes;
  }
  yield batch;
}
