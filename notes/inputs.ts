import { z } from "zod";
import { StillroomError } from "./errors.js";
import { textOf } from "./note.js";

/** A name that is compared exactly, and so must come back from a file as it went in. */
export const keyInput = z
  .string()
  .min(1)
  .max(256)
  .refine((key) => !/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(key), "it may not hold control characters");

/** The scope, as every operation takes it: flat, and each part optional. */
export const scopeInput = z.object({
  tenant: keyInput.optional().describe("The organisation whose memory it is."),
  app: keyInput.optional().describe("The application whose memory it is."),
  user: keyInput.optional().describe("The person whose memory it is."),
  agent: keyInput.optional().describe("The agent whose memory it is."),
  project: keyInput
    .refine((name) => textOf(name) !== undefined, "that name would be read as no project")
    .optional()
    .describe("A read also sees notes of no project."),
  session: keyInput.optional().describe("A read sees all long-term memory, and only this session's events."),
});

/** Outside data through its schema. A fault is an `invalid_input` error that names the field. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const field = issue?.path.join(".") || undefined;
  throw new StillroomError("invalid_input", `${field ?? "The request"}: ${issue?.message}`, { field });
}
