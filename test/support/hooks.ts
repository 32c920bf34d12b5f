import { exec } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { planConnect } from "../../cli/connect/connect.js";
import type { Home } from "./home.js";

/** Connects an agent, and gives a function that fires its hooks as it would: from its settings, with a bare environment. */
export async function connected(home: Home, agent: "claude-code" | "codex", timeoutMs = "30000") {
  await (await planConnect({ ...home.env, STILLROOM_HOOK_TIMEOUT_MS: timeoutMs }, agent)).apply();
  const file = join(home.path, agent === "codex" ? ".codex/hooks.json" : ".claude/settings.json");
  const { hooks } = JSON.parse(readFileSync(file, "utf8"));
  return (event: string, input: object | string, env: Record<string, string> = {}) =>
    new Promise<{ code: number | null; stdout: string; stderr: string; context: string; warning?: string }>((done) => {
      const options = { env: { HOME: home.path, PATH: "", ...env }, cwd: home.path };
      const child = exec(hooks[event][0].hooks[0].command, options, (_, stdout, stderr) => {
        const { hookSpecificOutput, systemMessage } = JSON.parse(stdout || "{}");
        const context = hookSpecificOutput?.hookEventName === event ? hookSpecificOutput.additionalContext : "";
        done({ code: child.exitCode, stdout, stderr, context, warning: systemMessage });
      });
      child.stdin?.on("error", () => {}).end(typeof input === "string" ? input : JSON.stringify(input));
    });
}

/** A folder that passes for a clone of the repository at `origin`. */
export function cloneIn(home: Home, folder: string, origin: string) {
  home.write(`${folder}/.git/config`, `[remote "origin"]\n\turl = ${origin}\n`);
  return join(home.path, folder);
}
