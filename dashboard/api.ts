import type { z } from "zod";
import type { Operations } from "../mcp/operations.js";
import { createStore } from "./store.js";

export type Name = keyof Operations;
export type Input<Operation extends Name> = z.input<Operations[Operation]["input"]>;
export type Output<Operation extends Name> = z.output<Operations[Operation]["output"]>;

/** The API's error, or `unreachable` when there was no reply from it. */
export interface Failure {
  code: string;
  message: string;
}

export type Reply<Operation extends Name> =
  { data: Output<Operation>; error?: undefined } | { data?: undefined; error: Failure };

const TOKEN_KEY = "stillroom.token";
const UNREACHABLE = { code: "unreachable", message: "Stillroom is not answering. Is `stillroom serve` running?" };

/** The token in use, and whether the service has turned the page away. */
export const access = createStore<{ token?: string; isRefused?: boolean }>({
  token: sessionStorage.getItem(TOKEN_KEY) ?? localStorage.getItem(TOKEN_KEY) ?? undefined,
});

/** Uses a token from now on, or none. It is kept until the tab closes, unless another storage is given. */
export function signIn(token?: string, storage: Storage = sessionStorage): void {
  for (const place of [sessionStorage, localStorage]) place.removeItem(TOKEN_KEY);
  if (token) storage.setItem(TOKEN_KEY, token);
  access.set({ token });
}

/** Calls an operation. It never rejects. */
export async function call<Operation extends Name>(
  name: Operation,
  input: Input<Operation>,
  signal?: AbortSignal,
): Promise<Reply<Operation>> {
  const { token } = access.get();
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  try {
    const response = await fetch(`api/v1/${name}`, { method: "POST", headers, body: JSON.stringify(input), signal });
    if (response.status === 401 && token === access.get().token) access.set({ token, isRefused: true });
    const body = await response.json();
    return response.ok ? { data: body } : { error: body.error ?? UNREACHABLE };
  } catch {
    return { error: UNREACHABLE };
  }
}

export type Graph = Output<"graph">;

export type Note = Output<"note">;
