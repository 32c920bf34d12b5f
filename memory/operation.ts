import type { z } from "zod";
import type { Session } from "../access/caller.js";
import { seesAll, tokenOf } from "../access/caller.js";
import { cores } from "../models/right-of-way.js";
import { StillroomError } from "../notes/errors.js";
import { parseInput } from "../notes/inputs.js";
import { respelt } from "./spelling.js";

export type { Session };

/** Something that a memory can do. A command, a route and a tool all call it through the same schemas. */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Output extends z.ZodType = z.ZodType> {
  /** What it does, and when to pick it. */
  summary: string;
  access: "read" | "write";
  input: Input;
  output: Output;
  run(session: Session, input: z.output<Input>): Promise<z.output<Output>> | z.output<Output>;
}

export function defineOperation<Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return operation;
}

/** Checks the input, then does as `authorised`. */
export async function perform<Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  session: Session,
  input: unknown,
): Promise<z.output<Output>> {
  return authorised(operation, session, parseInput(operation.input, respelt(operation.input, input)));
}

/** Runs the operation on sound indexes, if the caller may. */
export async function authorised<Input extends z.ZodObject, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
  session: Session,
  input: z.output<Input>,
): Promise<z.output<Output>> {
  if (operation.access === "write") {
    if (!session.caller.mayWrite) throw new StillroomError("forbidden", "This token may only read.");
    cores.keepCoreFree();
  }
  const result = await session.indexes.guarded(() => operation.run(session, input));
  if (!seesAll(tokenOf(session.caller))) withoutDetails(result);
  return result;
}

/** What is degraded is told in counts and paths of the whole store, so a scoped caller hears only that something is. */
function withoutDetails(result: unknown): void {
  const { degraded }: { degraded?: unknown } = Object(result);
  if (!Array.isArray(degraded) || degraded.length === 0) return;
  degraded.splice(0, degraded.length, "Results may be incomplete just now. `stillroom status` tells the owner why.");
}
