import { getNote } from "../memory/reading.js";
import { context, search } from "../memory/search.js";
import { type ToolSet, tool } from "./tool.js";

export const memoryTools: ToolSet = {
  name: "stillroom",
  instructions: "Long-term memory. Search it before you ask the user something that they may have said before.",
  tools: {
    recall: tool(search),
    context: tool(context, ({ text }) => [text]),
    get: tool(getNote, ({ text }) => [text]),
  },
};
