import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import { type ErrorCode, StillroomError } from "../../notes/errors.js";

export const STATUS_FOR: Record<ErrorCode, ContentfulStatusCode> = {
  invalid_input: 400,
  invalid_settings: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  locked: 409,
  too_large: 413,
  rate_limited: 429,
  port_in_use: 503,
  newer_state: 503,
  archive_missing: 503,
  archive_damaged: 503,
  model_unavailable: 503,
  unavailable: 503,
};

export const errorSchema = z.object({
  error: z.object({
    code: z.enum([...Object.keys(STATUS_FOR), "internal"]),
    message: z.string(),
    field: z.string().optional().describe("The request's field at fault, as a dotted path."),
  }),
});

/** The one error shape. A bug tells the caller nothing but that. */
export function errorReply(context: Context, error: unknown): Response {
  if (!(error instanceof StillroomError)) {
    return context.json({ error: { code: "internal", message: "Stillroom failed. Its log says why." } }, 500);
  }
  const { code, message, field } = error;
  if (code === "unauthorized") context.header("WWW-Authenticate", "Bearer");
  return context.json({ error: { code, message, field } }, STATUS_FOR[code]);
}
