import { type IncomingMessage, request as plainRequest } from "node:http";
import { type ErrorCode, StillroomError } from "./errors.js";
import type { Environment } from "./paths.js";

/** A running memory service. This module loads little, because commands and hooks wait for it at every start. */
export interface Remote {
  url: string;
  headers: Record<string, string>;
  /** Named by STILLROOM_URL, so this machine's own notes are no substitute for it. */
  isElsewhere: boolean;
}

/** The server that STILLROOM_URL names, if any. Its MCP or API address names it just as well. */
export function serverOf(env: Environment): Remote | undefined {
  const typed = env.STILLROOM_URL?.trim();
  if (!typed) return undefined;
  if (!/^https?:\/\/[^/@]+(?:\/|$)/i.test(typed) || !URL.canParse(typed)) {
    const message = "STILLROOM_URL must be an address such as http://server:8492. A token goes in STILLROOM_TOKEN.";
    throw new StillroomError("invalid_settings", message);
  }
  const { origin, pathname } = new URL(typed);
  return {
    url: origin + pathname.replace(/(?:\/mcp|\/api\/v1)?\/*$/, ""),
    headers: bearerOf(env) ?? {},
    isElsewhere: true,
  };
}

export function bearerOf(env: Environment): Remote["headers"] | undefined {
  const token = env.STILLROOM_TOKEN?.trim();
  return token ? { authorization: `Bearer ${token}` } : undefined;
}

/** Calls an operation. Throws the service's own error, or `unavailable` if it does not answer in time. */
export async function callRemote(
  remote: Remote,
  operation: string,
  input: unknown,
  timeoutMs: number,
): Promise<unknown> {
  const { status, reply } = await post(remote, operation, input, timeoutMs).catch((cause: Error) => {
    const reason = cause.name === "AbortError" ? `within ${timeoutMs / 1000} s` : `(${cause.message})`;
    throw new StillroomError("unavailable", `Stillroom at ${remote.url} did not answer ${reason}.`, { cause });
  });
  if (status < 300) return reply;
  const { code = "unavailable", message = `Stillroom at ${remote.url} answered ${status}.`, field } = reply.error ?? {};
  throw new StillroomError(code, message, { field });
}

interface Answer {
  status: number;
  reply: { error?: { code?: ErrorCode; message?: string; field?: string } };
}

/** node:http, since loading `fetch` would add a third to a command's time. */
async function post({ url, headers }: Remote, operation: string, input: unknown, timeoutMs: number): Promise<Answer> {
  const request = url.startsWith("https:") ? (await import("node:https")).request : plainRequest;
  const options = {
    method: "POST",
    headers: { ...headers, "content-type": "application/json" },
    signal: AbortSignal.timeout(timeoutMs),
    agent: false,
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(`${url}/api/v1/${operation}`, options, resolve).on("error", reject).end(JSON.stringify(input));
  });
  return { status: response.statusCode ?? 0, reply: JSON.parse(Buffer.concat(await response.toArray()).toString()) };
}
