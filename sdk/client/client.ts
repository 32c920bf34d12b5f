import { type Code, StillroomError } from "./error.js";
import { type Call, type Method, type OperationName, type Scope, withOperations } from "./operations.js";

export interface ClientOptions {
  /** Default: STILLROOM_URL, else `http://127.0.0.1:8492`. */
  url?: string;
  /** Default: STILLROOM_TOKEN. */
  token?: string;
  /** For every call that does not give that part itself. */
  scope?: Scope;
  /** For the whole of a call. Default: a minute. */
  timeoutMs?: number;
  fetch?: typeof fetch;
}

export type Client = { [Name in OperationName]: Method<Name> } & {
  /** A client whose default scope has these parts too. */
  withScope(scope: Scope): Client;
};

/** A method for each operation of the API. A call that fails rejects with a `StillroomError`. */
export function createClient(options: ClientOptions = {}): Client {
  const withScope = (scope: Scope): Client => createClient(rescoped(options, scope));
  return withOperations<Client>({ withScope }, connect(options));
}

export function rescoped<Options extends ClientOptions>(options: Options, scope: Scope): Options {
  return { ...options, scope: { ...options.scope, ...defined(scope) } };
}

export function connect(options: ClientOptions): Call {
  const env = globalThis.process?.env ?? {};
  const url = baseOf(options.url ?? (env.STILLROOM_URL || "http://127.0.0.1:8492"));
  const token = (options.token ?? env.STILLROOM_TOKEN)?.trim();
  if (token && !/^[!-~]+$/.test(token)) throw new StillroomError("invalid_settings", "That is not a token.");
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };

  return async (name, input, { signal, timeoutMs = options.timeoutMs ?? 60_000 } = {}) => {
    const body = bodyOf(options.scope, input);
    const deadline = AbortSignal.timeout(Math.ceil(timeoutMs));
    const stop = signal ? AbortSignal.any([signal, deadline]) : deadline;
    const request: RequestInit = { method: "POST", headers, body, signal: stop, redirect: "manual" };
    let response: Response;
    let text: string;
    try {
      response = await (options.fetch ?? fetch)(`${url}/api/v1/${name}`, request);
      text = await response.text();
    } catch (cause) {
      signal?.throwIfAborted();
      throw deadline.aborted
        ? new StillroomError("timeout", `Stillroom at ${url} did not answer within ${timeoutMs} ms.`, { cause })
        : new StillroomError("unavailable", `Cannot reach Stillroom at ${url}. Is \`stillroom serve\` running?`, {
            cause,
          });
    }
    return resultOf(url, response, text);
  };
}

/** The address of a server's MCP or API names it just as well. */
function baseOf(typed: string): string {
  const url = typed.trim();
  if (/^https?:\/\/[^/@?#]+(?:\/[^?#]*)?$/i.test(url)) return url.replace(/(?:\/mcp|\/api\/v1)?\/*$/, "");
  throw new StillroomError("invalid_settings", "Give an address such as http://server:8492, and any token apart.");
}

/** The server takes each part of `scope` that the operation has and the request does not give itself. */
function bodyOf(scope: Scope | undefined, input: unknown = {}): string {
  if (typeof input !== "object") throw new StillroomError("invalid_input", "Give the request's fields as an object.");
  try {
    return JSON.stringify({ ...defined(input), scope: { ...scope, ...defined(Object(input).scope) } });
  } catch (cause) {
    throw new StillroomError("invalid_input", `The request cannot be written as JSON. ${cause}`, { cause });
  }
}

function resultOf(url: string, { ok, status, headers }: Response, text: string): unknown {
  let reply: { error?: { code?: Code; message?: string; field?: string } } | undefined;
  try {
    reply = JSON.parse(text);
  } catch {
    // A proxy's error page, say. It is reported below.
  }
  if (ok && typeof reply === "object" && reply !== null) return reply;
  const {
    code = "unavailable",
    message = `${url} answered ${status}, not as Stillroom does.`,
    field,
  } = reply?.error ?? {};
  const retryAfterSeconds = Number(headers.get("retry-after")) || undefined;
  throw new StillroomError(code, message, { status, field, retryAfterSeconds });
}

/** A part that is undefined or null must not lift the default, or a missing user id would open every user's memory. */
function defined(fields?: object | null): object {
  return Object.fromEntries(Object.entries(fields ?? {}).filter(([, value]) => value !== undefined && value !== null));
}
