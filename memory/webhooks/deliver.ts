import { createHmac } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf } from "../../notes/errors.js";

export interface Message {
  url: string;
  /** The same for every attempt, so that a receiver can drop repeats. */
  id: string;
  payload: unknown;
  /** Without one the message goes unsigned. */
  secret?: string;
}

/** The pauses between attempts: six attempts in about six minutes. */
const RETRY_PAUSES_MS: readonly number[] = [1000, 5000, 20_000, 60_000, 300_000];
const TIMEOUT_MS = 5000;

/** As Standard Webhooks has it: a secret that starts with `whsec_` is base64, and any other is taken as it is. */
function signatureOf(secret: string, id: string, timestamp: string, body: string): string {
  const key = secret.startsWith("whsec_") ? Buffer.from(secret.slice("whsec_".length), "base64") : secret;
  return `v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
}

/** Resolves to why it gave up, or to undefined once the receiver has accepted. Rejects only if the signal aborts. */
export async function deliver(
  message: Message,
  signal: AbortSignal,
  pausesMs: readonly number[] = RETRY_PAUSES_MS,
): Promise<string | undefined> {
  let failure = await attempt(message, signal);
  for (const pauseMs of pausesMs) {
    if (!failure || failure.isFinal) break;
    await sleep(pauseMs, undefined, { signal });
    failure = await attempt(message, signal);
  }
  return failure?.reason;
}

async function attempt(
  { url, id, payload, secret }: Message,
  signal: AbortSignal,
): Promise<{ reason: string; isFinal: boolean } | undefined> {
  const body = JSON.stringify(payload);
  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    ...(secret && { "webhook-signature": signatureOf(secret, id, timestamp, body) }),
  };
  try {
    const limit = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]);
    // A redirect would send the message somewhere that the settings do not name.
    const response = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal: limit });
    await response.body?.cancel();
    const { ok, status } = response;
    return ok
      ? undefined
      : { reason: `it answered ${status}`, isFinal: status < 500 && status !== 408 && status !== 429 };
  } catch (error) {
    signal.throwIfAborted();
    return { reason: (error instanceof Error && codeOf(error.cause)) || messageOf(error), isFinal: false };
  }
}
