import type { ImportFormat } from "../cli/import-formats.js";
import { DIALECTS } from "./table.js";

/** Reads a file that one of the dialects knows, whether or not that is served. */
export const readDialectFile: ImportFormat = async (path) => {
  for (const { load } of DIALECTS) {
    const lines = await (await load()).dialect.importFormat?.(path);
    if (lines) return lines;
  }
  return undefined;
};
