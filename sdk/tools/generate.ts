import type { Declaration, Field, ToolName } from "./definitions.js";

/** An MCP tool, with its input as JSON Schema. */
export interface McpTool {
  description: string;
  properties: Record<string, Field & { default?: unknown }>;
  required: string[];
}

/** Each of our tools, and the MCP tool that it is. */
const MCP_NAMES: Record<ToolName, string> = {
  remember: "remember",
  recall: "recall",
  context: "context",
  resume: "resume",
  getMemory: "get",
  update: "update",
  feedback: "feedback",
  forget: "forget",
};

/** Here the program says whose memory it is, and keeps its own keys. A model may give neither. */
const WITHHELD = ["user", "project", "everywhere", "externalId"];

/** `get` also reads some lines of any file, where `getMemory` takes only an id. */
const BY_ID: McpTool = {
  description: "Read the whole memory behind a hit or a citation.",
  properties: { id: { type: "string", description: "From recall or remember" } },
  required: ["id"],
};

/** The source of declarations.ts. The SDK loads nothing of the server, so it carries this copy, which a test keeps current. */
export function declarationsSource(tools: Record<string, McpTool>): string {
  const declarations = Object.entries(MCP_NAMES).map(([name, mcpName]) => {
    const tool = tools[mcpName];
    if (!tool) throw new Error(`There is no MCP tool called ${mcpName}.`);
    return [name, declarationOf(name === "getMemory" ? { ...tool, ...BY_ID } : tool)];
  });
  return `// Generated from mcp/memory.ts. To refresh it, run test/sdk/tools.test.ts with --update.
import type { Declaration, ToolName } from "./definitions.js";

// biome-ignore format: it is generated.
export const DECLARATIONS: Record<ToolName, Declaration> = ${JSON.stringify(Object.fromEntries(declarations), null, 2)};
`;
}

function declarationOf({ description, properties, required }: McpTool): Declaration {
  const shown = Object.entries(properties).filter(([key]) => !WITHHELD.includes(key));
  return {
    description,
    // OpenAI's strict mode refuses `default`, so defaults are filled in at the call.
    fields: Object.fromEntries(shown.map(([key, { default: _, ...field }]) => [key, field])),
    required,
    defaults: Object.fromEntries(shown.flatMap(([key, field]) => ("default" in field ? [[key, field.default]] : []))),
  };
}
