import { type CallToolResult, McpServer, type ToolAnnotations } from "@modelcontextprotocol/server";
import type { z } from "zod";
import { authorised, type Operation, perform, type Session } from "../memory/operation.js";
import { StillroomError } from "../notes/errors.js";
import { VERSION } from "../notes/version.js";

/** An operation as an MCP tool. */
export interface Tool {
  operation: Operation;
  /**
   * Set where the tool is a shorter face of an API operation: that operation's name, and the part of its input that an
   * agent is shown. The arguments go to the operation as they came, so it may run here or on another machine.
   */
  api?: { name: string; input: z.ZodObject };
  /** Default: the operation's summary. */
  description?: string;
  hints?: ToolAnnotations;
  /** The text blocks of a result. */
  render(result: unknown): string[];
  /** Its structured form. Default: all of it. */
  brief?(result: unknown): object;
}

export interface ToolSet {
  name: string;
  /** Tells an agent when to pick this server. */
  instructions: string;
  tools: Record<string, Tool>;
}

/** Gets a tool's result, wherever its operation runs. */
export type Runner = (tool: Tool, input: Record<string, unknown>) => Promise<unknown>;

export function tool<Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  render: (result: z.output<Output>) => string[] = (result) => [JSON.stringify(result)],
): Tool {
  return { operation, render };
}

/** Runs tools in this process. The session is asked for at each call, so that a revoked token stops working. */
export function runHere(session: () => Session | Promise<Session>): Runner {
  return async ({ operation, api }, input) => (api ? perform : authorised)(operation, await session(), input);
}

/** Cheap, since HTTP makes one for each request. */
export function createServer(
  { name, instructions, tools }: ToolSet,
  backend: Session | Runner,
  onBug: (error: unknown) => void,
): McpServer {
  const run = typeof backend === "function" ? backend : runHere(() => backend);
  const server = new McpServer({ name, version: VERSION }, { instructions });
  for (const [toolName, tool] of Object.entries(tools)) {
    const { operation, api, description = operation.summary, hints, render, brief } = tool;
    const annotations = { readOnlyHint: operation.access === "read", openWorldHint: false, ...hints };
    const definition = { description, inputSchema: api?.input ?? operation.input, annotations };
    server.registerTool(toolName, definition, async (input): Promise<CallToolResult> => {
      try {
        // The schema drops any key that it does not name, so a tool returns no more than it promises.
        const result = operation.output.parse(await run(tool, input));
        const content = render(result).map((text) => ({ type: "text" as const, text }));
        return { content, structuredContent: brief?.(result) ?? (Array.isArray(result) ? { result } : result) };
      } catch (error) {
        if (!(error instanceof StillroomError)) onBug(error);
        const text = error instanceof StillroomError ? error.message : "Stillroom failed. Its log says why.";
        return { isError: true, content: [{ type: "text", text }] };
      }
    });
  }
  return server;
}
