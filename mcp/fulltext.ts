import { searchFulltext } from "./forge/search.js";
import { type ToolSet, tool } from "./tool.js";

export const fulltextTools: ToolSet = {
  name: "stillroom-fulltext",
  instructions: "Finds memory notes by the exact words in them: names, identifiers, paths and error messages.",
  tools: {
    search_memory_fulltext: tool(searchFulltext, ({ result, notices, degraded }) => [
      JSON.stringify(result),
      ...notices,
      ...degraded,
    ]),
  },
};
