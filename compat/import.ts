import type { ExportFile } from "./dialect.js";
import { DIALECTS } from "./table.js";

/** Reads a file that one of the dialects knows, whether or not that is served. */
export async function readDialectFile(file: ExportFile): Promise<Iterable<string> | AsyncIterable<string> | undefined> {
  for (const { load } of DIALECTS) {
    const lines = await (await load()).dialect.readExport?.(file);
    if (lines) return lines;
  }
  return undefined;
}
