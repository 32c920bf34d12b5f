/** Why something was refused. Each surface maps these to its own statuses in one place. */
export type ErrorCode =
  | "invalid_input"
  | "invalid_settings"
  | "too_large"
  | "not_found"
  | "conflict"
  | "unauthorized"
  | "forbidden"
  | "rate_limited"
  | "locked"
  | "port_in_use"
  | "newer_state"
  | "archive_missing"
  | "archive_damaged"
  | "model_unavailable"
  | "unavailable";

/** An expected failure. Its message names the thing and says what to do next; no surface shows its stack. */
export class StillroomError extends Error {
  override readonly name = "StillroomError";
  readonly code: ErrorCode;
  /** The request field at fault, as a dotted path. */
  readonly field: string | undefined;

  constructor(code: ErrorCode, message: string, options: { cause?: unknown; field?: string } = {}) {
    super(message, { cause: options.cause });
    this.code = code;
    this.field = options.field;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system or SQLite error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

/** Resolves to undefined when the file is absent. Any other failure stays one: unreadable never means absent. */
export async function unlessMissing<T>(action: Promise<T>): Promise<T | undefined> {
  try {
    return await action;
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw error;
  }
}
