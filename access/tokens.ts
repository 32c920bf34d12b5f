import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { StillroomError } from "../notes/errors.js";
import { keyInput, parseInput, scopeInput } from "../notes/inputs.js";
import { withLock } from "../notes/lock.js";
import type { Paths } from "../notes/paths.js";
import { scopeSchema } from "../notes/scope.js";
import { sha256 } from "../notes/text.js";
import { writeDurably } from "../notes/write.js";
import { definedParts } from "./caller.js";

export const TOKEN_PREFIX = "stillroom_";

const tokenSchema = z.object({
  id: z.string(),
  name: z.string(),
  scope: scopeSchema,
  access: z.enum(["read", "write"]),
  seesUnscoped: z.boolean(),
  ratePerMinute: z.int().optional(),
  created: z.string(),
  revoked: z.string().optional(),
});
const storedSchema = z.array(tokenSchema.extend({ hash: z.string() }));

const grantInput = scopeInput.extend({
  name: keyInput.optional(),
  access: tokenSchema.shape.access.default("read"),
  seesUnscoped: z.boolean().default(false),
  ratePerMinute: z.int().min(0).optional(),
});

/** What a token allows. Its secret is never kept. */
export type Token = z.output<typeof tokenSchema>;
type Stored = z.output<typeof storedSchema>;

const pathOf = (paths: Paths): string => join(paths.state, "tokens.json");

/** Makes a token. `token` is its secret, which nothing can show again. */
export async function createToken(paths: Paths, grant: z.input<typeof grantInput>): Promise<Token & { token: string }> {
  const { name, access, seesUnscoped, ratePerMinute, ...parts } = parseInput(grantInput, grant);
  const scope = definedParts(parts);
  if (Object.keys(scope).length === 0 && !seesUnscoped) {
    throw new StillroomError(
      "invalid_input",
      "Give the token a scope, such as --user NAME, or --unscoped for every note.",
    );
  }
  const [id, token] = [randomBytes(4).toString("hex"), TOKEN_PREFIX + randomBytes(24).toString("hex")];
  const made = { id, name: name ?? id, scope, access, seesUnscoped, ratePerMinute, created: new Date().toISOString() };
  await rewrite(paths, (tokens) => {
    if (!tokens.some((other) => !other.revoked && other.name === made.name)) {
      return [...tokens, { ...made, hash: sha256(token) }];
    }
    throw new StillroomError("conflict", `There is a token called "${name}". Revoke it, or pick another name.`);
  });
  return { ...made, token };
}

export function listTokens(paths: Paths): Token[] {
  return read(paths).map((stored) => tokenSchema.parse(stored));
}

/** Takes an id, a name or the secret itself. The token fails from the next request on, in every process. */
export async function revokeToken(paths: Paths, which: string): Promise<Token> {
  const find = (tokens: Stored): Stored[number] | undefined =>
    tokens.findLast(({ id, name, hash }) => id === which || name === which || hash === sha256(which));
  if (!find(read(paths))) throw new StillroomError("not_found", "There is no such token. See `stillroom token list`.");
  const revoked = new Date().toISOString();
  await rewrite(paths, (tokens) => tokens.map((one) => (one === find(tokens) ? { revoked, ...one } : one)));
  return tokenSchema.parse(find(read(paths)));
}

/** The token with this secret, unless it was revoked. */
export function findToken(paths: Paths, secret: string): Token | undefined {
  const hash = sha256(secret);
  return read(paths).find((token) => token.hash === hash && !token.revoked);
}

function rewrite(paths: Paths, change: (tokens: Stored) => Stored): Promise<unknown> {
  return withLock(paths, "tokens", () =>
    writeDurably(pathOf(paths), `${JSON.stringify(change(read(paths)), null, 2)}\n`),
  );
}

let lastRead: { stamp: string; tokens: Stored } | undefined;

/** Every request asks, so the file is parsed again only when it has changed. */
function read(paths: Paths): Stored {
  const path = pathOf(paths);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return [];
  const stamp = [path, stats.ino, stats.size, stats.ctimeMs].join();
  try {
    if (lastRead?.stamp !== stamp)
      lastRead = { stamp, tokens: storedSchema.parse(JSON.parse(readFileSync(path, "utf8"))) };
    return lastRead.tokens;
  } catch (cause) {
    const message =
      "tokens.json in Stillroom's state folder cannot be read. Restore it, or delete it and make new tokens.";
    throw new StillroomError("unavailable", message, { cause });
  }
}
