import { type Environment, resolvePaths } from "../../notes/paths.js";
import { readAddress } from "../../services/address.js";
import { postAddress } from "../../services/hooks/post.js";
import { shellWords } from "../../services/install.js";
import { json } from "../edit/json.js";
import { readExactly, replaceText } from "../edit/text-file.js";
import { agentsOf } from "./agents.js";
import { OUR_COMMAND } from "./entry.js";
import { hookEntries, isPosted } from "./hook-entries.js";
import { withEntries } from "./rewrite.js";

const PROBE_MS = 2000;

/** Where hooks can be posted, if the service runs now. An agent shows an error for each hook that nothing answers. */
export async function livePostAddress(env: Environment): Promise<string | undefined> {
  if (!readAddress(resolvePaths(env))) return undefined;
  const address = postAddress((await import("../../notes/settings/load.js")).loadSettings(env));
  if (!address) return undefined;
  const health = fetch(new URL("/health", address), { signal: AbortSignal.timeout(PROBE_MS) });
  return (await health.catch(() => undefined))?.ok ? address : undefined;
}

/** Turns Claude Code's posted hooks back into commands, for when the service is stopped for good. False if it had none. */
export async function stopPosting(env: Environment): Promise<boolean> {
  const { hooks } = agentsOf(resolvePaths(env), env)["claude-code"];
  const before = hooks && (await readExactly(hooks.path));
  if (!hooks || !before) return false;
  const data = json.parse(before);
  // The commands beside them show how this agent starts Stillroom, whatever the variables of this shell are.
  const command = hookEntries(hooks.agent, [], {})
    .map((entry) => entry.find(data)?.target ?? "")
    .find((target) => OUR_COMMAND.test(target));
  if (!command) return false;
  const words = shellWords(command);
  const entries = hookEntries(hooks.agent, words.slice(0, words.lastIndexOf("hook")), {}).filter((entry) =>
    isPosted(entry.find(data)?.target ?? ""),
  );
  if (entries.length === 0) return false;
  await replaceText(hooks.path, before, withEntries({ path: hooks.path, format: json, entries }, before).text);
  return true;
}
