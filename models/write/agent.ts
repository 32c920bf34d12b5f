import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Settings } from "../../notes/settings/load.js";
import type { WriterAgentName } from "../../notes/settings/models.js";
import { oneLine, shorten } from "../../notes/text.js";
import { within } from "../deadline.js";
import { unavailable } from "../errors.js";
import { claudeCode } from "./agents/claude-code.js";
import { codex } from "./agents/codex.js";
import { copilot } from "./agents/copilot.js";
import { gemini } from "./agents/gemini.js";
import { opencode } from "./agents/opencode.js";
import { pi } from "./agents/pi.js";
import type { RunAgent, WriterAgent } from "./agents/writer-agent.js";
import { type Backend, CONTEXT_TOKENS } from "./backend.js";
import { NO_ROOM, WriterError } from "./failure.js";
import { runProgram } from "./program.js";

export const WRITER_AGENTS: Record<WriterAgentName, WriterAgent> = {
  "claude-code": claudeCode,
  codex,
  gemini,
  opencode,
  copilot,
  pi,
};

/** Where the agent's program is, if anywhere. A service that starts at boot has a short PATH, so the usual folders are added. */
export function findAgent(name: WriterAgentName, { env, paths }: Settings): string | undefined {
  const folders = [...(env.PATH ?? "").split(delimiter), join(paths.home, ".local", "bin"), dirname(process.execPath)];
  const file = WRITER_AGENTS[name].program + (process.platform === "win32" ? ".exe" : "");
  return folders
    .filter(Boolean)
    .map((folder) => join(folder, file))
    .find((path) => existsSync(path));
}

/** The person's own coding agent, on their account, as a bare model. */
export async function agentBackend(name: WriterAgentName, settings: Settings, signal?: AbortSignal): Promise<Backend> {
  const { title: who, program, prepare } = WRITER_AGENTS[name];
  const path = findAgent(name, settings);
  if (!path)
    throw unavailable(`${who} is the writer, but \`${program}\` is not on PATH. Install it, or change writer.agent.`);
  const run: RunAgent = (invocation) => runProgram(settings, { path, who, setting: "writer.agent" }, invocation);
  const deadline = { who, seconds: settings.writer.timeoutSeconds, setting: "writer.timeoutSeconds", signal };
  const exchange = await within(deadline, (stop) => prepare(run, settings, stop));
  return {
    who,
    contextTokens: settings.writer.contextTokens ?? CONTEXT_TOKENS.large,
    async complete(prompt, stop) {
      const { stdout, failure } = await run({ ...exchange.invocation(prompt), signal: stop });
      const reply = exchange.read(stdout);
      if (!reply) throw unavailable(failure ?? `${who} printed no result. Update it.`);
      if (!("refusal" in reply)) return reply;
      const message = `${who} did not answer: "${shorten(oneLine(reply.refusal), 300)}"`;
      throw new WriterError(NO_ROOM.test(reply.refusal) ? "too-long" : "outage", message);
    },
  };
}
