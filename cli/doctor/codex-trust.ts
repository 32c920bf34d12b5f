import { sha256 } from "../../notes/text.js";
import { HOOK_AGENTS } from "../../services/hooks/agents/table.js";
import type { Agent } from "../connect/agents.js";
import { OUR_COMMAND } from "../connect/entry.js";
import { valueAt } from "../edit/format.js";
import { json } from "../edit/json.js";
import { readExactly } from "../edit/text-file.js";

/** What Codex takes for a hook's timeout when none is given. */
const DEFAULT_TIMEOUT_SECONDS = 600;

/**
 * Stillroom's hooks that Codex skips without a word: those that the person has not trusted as they now stand, or has
 * switched off. Codex keeps that under `hooks.state` in config.toml, by each hook's file and place.
 */
export async function skippedByCodex({ mcp, hooks }: Agent): Promise<string[]> {
  if (!hooks) return [];
  const config = mcp.format.parse((await readExactly(mcp.path)) ?? "");
  const declared = json.parse((await readExactly(hooks.path)) ?? "");
  const states = Object.entries(valueAt(config, ["hooks", "state"]) ?? {});
  const listAt = (data: unknown, ...place: string[]): unknown[] => [valueAt(data, place) ?? []].flat();

  function isSkipped(name: string, group: unknown, handler: unknown, place: string): boolean {
    const event = name.replace(/\B[A-Z]/g, "_$&").toLowerCase();
    const hash = hashOf(event, valueAt(group, ["matcher"]), handler);
    // Codex may spell the file's path with its links resolved, so the key's end and the hash identify the hook.
    const isTrusted = ([key, state]: [string, unknown]): boolean =>
      key.endsWith(`hooks.json:${event}:${place}`) &&
      valueAt(state, ["trusted_hash"]) === hash &&
      valueAt(state, ["enabled"]) !== false;
    return OUR_COMMAND.test(String(valueAt(handler, ["command"]))) && !states.some(isTrusted);
  }

  return HOOK_AGENTS.codex.subscriptions
    .map(({ name }) => name)
    .filter((name) =>
      listAt(declared, "hooks", name).some((group, nth) =>
        listAt(group, "hooks").some((handler, inner) => isSkipped(name, group, handler, `${nth}:${inner}`)),
      ),
    );
}

/** Codex hashes a hook as JSON with sorted keys and its defaults filled in. */
function hashOf(event: string, matcher: unknown, handler: unknown): string {
  const hook = {
    async: valueAt(handler, ["async"]) ?? false,
    command: valueAt(handler, ["command"]),
    statusMessage: valueAt(handler, ["statusMessage"]),
    timeout: valueAt(handler, ["timeout"]) ?? DEFAULT_TIMEOUT_SECONDS,
    type: "command",
  };
  return `sha256:${sha256(JSON.stringify({ event_name: event, hooks: [hook], matcher }))}`;
}
