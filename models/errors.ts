import { messageOf, StillroomError } from "../notes/errors.js";

export function unavailable(message: string, cause?: unknown): StillroomError {
  return new StillroomError("model_unavailable", message, { cause });
}

/** The innermost reason, since `fetch` says only "fetch failed" and keeps the rest in its cause. */
export function reasonOf(error: unknown): string {
  const inner = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return inner ? reasonOf(inner) : messageOf(error).replace(/\.$/, "");
}
