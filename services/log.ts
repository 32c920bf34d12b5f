import { messageOf, StillroomError } from "../notes/errors.js";

/** A service's log. Give it names and counts, never a note's text or a query. */
export interface Log {
  info(message: string, fields?: Record<string, unknown>): void;
  warn(message: string, fields?: Record<string, unknown>): void;
  /** An expected failure is one line; only a bug shows its stack. */
  error(error: unknown): void;
}

/** Writes to stderr: plain lines for a person at a terminal, else one JSON object to a line. */
export function openLog(isPlain: boolean = process.stderr.isTTY === true): Log {
  const write = (level: string, message: string, fields: Record<string, unknown> = {}): void => {
    const line = isPlain
      ? String(fields.stack ?? message)
      : JSON.stringify({ time: new Date().toISOString(), level, message, ...fields });
    process.stderr.write(`${line}\n`);
  };
  return {
    info: (message, fields) => write("info", message, fields),
    warn: (message, fields) => write("warn", message, fields),
    error(error) {
      const isBug = error instanceof Error && !(error instanceof StillroomError);
      write("error", messageOf(error), isBug ? { stack: error.stack } : {});
    },
  };
}
