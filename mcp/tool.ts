import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import type { z } from "zod";
import type { Operation, Session } from "../memory/operation.js";
import { authorised } from "../memory/operation.js";
import { StillroomError } from "../notes/errors.js";
import { VERSION } from "../notes/version.js";

/** An operation as an MCP tool. */
export interface Tool {
  operation: Operation;
  /** The text blocks of a result. */
  render(result: unknown): string[];
}

export interface ToolSet {
  name: string;
  /** Tells an agent when to pick this server. */
  instructions: string;
  tools: Record<string, Tool>;
}

export function tool<Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  render: (result: z.output<Output>) => string[] = (result) => [JSON.stringify(result)],
): Tool {
  return { operation, render };
}

/** Cheap, since HTTP makes one for each request. */
export function createServer(
  { name, instructions, tools }: ToolSet,
  session: Session,
  onBug: (error: unknown) => void,
): McpServer {
  const server = new McpServer({ name, version: VERSION }, { instructions });
  for (const [toolName, { operation, render }] of Object.entries(tools)) {
    const annotations = { readOnlyHint: operation.access === "read", openWorldHint: false };
    const definition = { description: operation.summary, inputSchema: operation.input, annotations };
    server.registerTool(toolName, definition, async (input): Promise<CallToolResult> => {
      try {
        // The schema drops any key that it does not name, so a tool returns no more than it promises.
        const result = operation.output.parse(await authorised(operation, session, input));
        const content = render(result).map((text) => ({ type: "text" as const, text }));
        return { content, structuredContent: Array.isArray(result) ? { result } : result };
      } catch (error) {
        if (!(error instanceof StillroomError)) onBug(error);
        const text = error instanceof StillroomError ? error.message : "Stillroom failed. Its log says why.";
        return { isError: true, content: [{ type: "text", text }] };
      }
    });
  }
  return server;
}
