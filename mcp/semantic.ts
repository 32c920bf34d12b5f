import { getNote } from "../memory/reading.js";
import { oneLine } from "../notes/text.js";
import { getNotes } from "./qmd/multi-get.js";
import { indexStatus, query } from "./qmd/query.js";
import { type ToolSet, tool } from "./tool.js";

export const semanticTools: ToolSet = {
  name: "stillroom-semantic",
  instructions: "Finds memory notes by meaning, and reads them. Search with query, then read a result with get.",
  tools: {
    query: tool(query, ({ results, notices, degraded }) => {
      const hits = results.map(
        ({ docid, file, line, title, score, snippet }) =>
          `${docid} ${score.toFixed(2)} ${file}:${line} ${title}\n${oneLine(snippet)}`,
      );
      return [[...notices, ...hits, ...degraded].join("\n\n")];
    }),
    get: tool(getNote, ({ text }) => [text]),
    multi_get: tool(getNotes, ({ notes, skipped }) => [
      ...notes.map(({ file, text }) => `[${file}]\n${text}`),
      ...skipped,
    ]),
    status: tool(indexStatus),
  },
};
