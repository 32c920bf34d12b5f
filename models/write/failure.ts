import { StillroomError } from "../../notes/errors.js";

/** What a question cost. The price is known only where the model gives it. */
export interface Usage {
  tokensIn: number;
  tokensOut: number;
  costUsd?: number;
}

/**
 * Why a question has no answer, which tells the caller what to do next.
 * - `outage`: the model is down, out of quota or not set up. Nothing was paid: ask again later.
 * - `budget`: the question could pass `writer.maxTokensPerRun`, and was not sent. Ask in another run.
 * - `too-long`: the model has no room for it. Nothing was paid: ask a shorter one.
 * - `timeout`: no reply in `writer.timeoutSeconds`. The input may have been paid for.
 * - `bad-reply`: the reply does not fit the schema. It was paid for, and asking again may well give the same.
 */
export type FailureReason = "outage" | "budget" | "too-long" | "timeout" | "bad-reply";

const NOTHING: Usage = { tokensIn: 0, tokensOut: 0 };

export class WriterError extends StillroomError {
  readonly reason: FailureReason;
  readonly spent: Usage;

  constructor(reason: FailureReason, message: string, options: { spent?: Usage; cause?: unknown } = {}) {
    super("model_unavailable", message, { cause: options.cause });
    this.reason = reason;
    this.spent = options.spent ?? NOTHING;
  }
}

/** How agents and servers say that an account must wait. Some say it as if it were the model's reply. */
export const OUT_OF_QUOTA =
  /\b(?:usage|rate|session|weekly|spend(?:ing)?) limit\b|\bhit your (?:\w+ )?limit\b|\blimit reached\b|\bquota\b|\bcredit balance\b|\bout of (?:credits|extra usage)\b/i;

/** How they say that a prompt does not fit. */
export const NO_ROOM = /\bcontext[ _](?:length|window|size)|\b(?:prompt|input) is too long\b/i;
