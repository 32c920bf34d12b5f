import type { z } from "zod";
import type { Operations } from "../mcp/operations.js";
import { access, dropToken } from "./access.js";

export type Name = keyof Operations;
export type Input<Operation extends Name> = z.input<Operations[Operation]["input"]>;
export type Output<Operation extends Name> = z.output<Operations[Operation]["output"]>;

export type Graph = Output<"graph">;

export type Note = Output<"note">;

export type Project = Output<"projects">["projects"][number];

/** The API's error, or `unreachable` when there was no reply from it. */
export interface Failure {
  code: string;
  message: string;
}

export type Reply<Operation extends Name> =
  { data: Output<Operation>; error?: undefined } | { data?: undefined; error: Failure };

const UNREACHABLE = { code: "unreachable", message: "Stillroom is not answering. Is its service running?" };

/** Calls an operation. It never rejects. */
export async function call<Operation extends Name>(
  name: Operation,
  input: Input<Operation>,
  signal?: AbortSignal,
): Promise<Reply<Operation>> {
  const { token } = access.get();
  try {
    const response = await post(name, input, token, signal);
    if (response.status === 401) await handleRefusal(token);
    const body = await response.json();
    return response.ok ? { data: body } : { error: body.error ?? UNREACHABLE };
  } catch {
    return { error: UNREACHABLE };
  }
}

function post(name: Name, input: object, token?: string, signal?: AbortSignal): Promise<Response> {
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  return fetch(`api/v1/${name}`, { method: "POST", headers, body: JSON.stringify(input), signal });
}

/** A wrong token is refused even where none is needed, so the page tries without before it asks for another. */
async function handleRefusal(token?: string): Promise<void> {
  if (token !== access.get().token) return;
  if (token) dropToken(token, !(await post("whoami", {})).ok);
  else access.set({ ...access.get(), isLocked: true });
}
