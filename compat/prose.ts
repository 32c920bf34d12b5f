import { z } from "zod";
import { defineOperation, type Operation, type Session } from "../memory/public.js";
import type { DialectTool } from "./dialect.js";

export interface Prose<Input extends z.ZodObject> extends Pick<Operation<Input>, "summary" | "access" | "input"> {
  say(session: Session, input: z.output<Input>): Promise<string>;
}

/** An MCP tool whose result is one block of text. */
export function proseTool<Input extends z.ZodObject>({ say, ...about }: Prose<Input>): DialectTool {
  const operation = defineOperation({
    ...about,
    output: z.object({ text: z.string() }),
    run: async (session, input) => ({ text: await say(session, input) }),
  });
  return { operation, render: (result) => [operation.output.parse(result).text] };
}
