import type { ErrorCode } from "../../notes/errors.js";

/** The server's own codes. `unavailable` also means that it could not be reached, and `timeout` that it was too slow. */
export type Code = ErrorCode | "internal" | "timeout";

interface Details {
  status?: number;
  field?: string;
  retryAfterSeconds?: number;
  cause?: unknown;
}

/** Every failure of a call, whether the server refused it or never answered. */
export class StillroomError extends Error {
  override readonly name = "StillroomError";
  readonly code: Code;
  /** The HTTP status, if there was a reply. */
  readonly status: number | undefined;
  /** The request's field at fault, as a dotted path. */
  readonly field: string | undefined;
  readonly retryAfterSeconds: number | undefined;

  constructor(code: Code, message: string, { status, field, retryAfterSeconds, cause }: Details = {}) {
    super(message, { cause });
    this.code = code;
    this.status = status;
    this.field = field;
    this.retryAfterSeconds = retryAfterSeconds;
  }
}
