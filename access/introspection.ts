import { LRUCache } from "lru-cache";
import { z } from "zod";
import { StillroomError } from "../notes/errors.js";
import { scopeInput } from "../notes/inputs.js";
import type { Settings } from "../notes/settings/load.js";
import { sha256 } from "../notes/text.js";
import type { Caller } from "./caller.js";

type Options = NonNullable<Settings["auth"]["introspection"]>;

const answerSchema = z.looseObject({ active: z.boolean(), scope: z.string().nullish(), exp: z.number().nullish() });

type Answer = z.output<typeof answerSchema>;

const TIMEOUT_MS = 5000;
const answers = new LRUCache<string, Answer>({ max: 10_000 });

/** Who an OAuth2 server says holds this token, or undefined if it is not active. `unavailable` if it cannot be asked. */
export async function introspect({ env }: Settings, options: Options, token: string): Promise<Caller | undefined> {
  const key = sha256(`${options.url} ${token}`);
  const answer = answers.get(key) ?? (await ask(options, env[options.clientSecretEnv ?? ""], token));
  if (options.cacheSeconds > 0 && !answers.has(key))
    answers.set(key, answer, { ttl: Math.ceil(options.cacheSeconds * 1000) });
  const isForUs = options.audience === undefined || [answer.aud].flat().includes(options.audience);
  if (!answer.active || !isForUs || (answer.exp && answer.exp * 1000 <= Date.now())) return undefined;

  const grants = (names: readonly string[]): boolean => names.some((name) => answer.scope?.split(" ").includes(name));
  const mayWrite = grants(options.writeScopes);
  if (!mayWrite && !grants(options.readScopes)) {
    throw new StillroomError("forbidden", `This token lacks the OAuth2 scope ${options.readScopes[0]}.`);
  }
  // A missing claim must not widen the scope, so it reads as null, which no part may be.
  const parts = Object.entries(options.claims).map(([part, claim]) => [part, answer[claim] ?? null]);
  const scope = scopeInput.safeParse(Object.fromEntries(parts)).data;
  if (!scope) throw new StillroomError("forbidden", "This token lacks a claim that its scope is taken from.");
  return { name: `oauth:${answer.client_id ?? answer.sub ?? "client"}`, scope, seesUnscoped: false, mayWrite };
}

async function ask({ url, clientId }: Options, secret: string | undefined, token: string): Promise<Answer> {
  const basic = [clientId, secret].map((part) => encodeURIComponent(part ?? "")).join(":");
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { accept: "application/json", ...(clientId && { authorization: `Basic ${btoa(basic)}` }) },
      body: new URLSearchParams({ token }),
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    return answerSchema.parse(await response.json());
  } catch (cause) {
    throw new StillroomError("unavailable", "The token could not be checked just now. Try again.", { cause });
  }
}
