import type { Home } from "../home.js";
import type { Step } from "./protocols.js";
import type { ModelRequest } from "./scripted-model.js";

/** How to run one real agent against the scripted model. Another agent needs one of these, and a line in `.ci/agents`. */
export interface Driver {
  /** Its name in the `bin` folder that `.ci/agents` fills. */
  program: string;
  /** Points it at the model, and gives the variables that it needs. Call it before the agent is connected. */
  setUp(home: Home, modelOrigin: string): Record<string, string>;
  /** The arguments for one session with no questions asked. */
  headless(prompt: string): string[];
  isAside?(request: ModelRequest): boolean;
  /** The steps by which the model runs a command, and writes a new file at an absolute path. */
  run(command: string): Step;
  write(path: string, line: string): Step;
}

const claudeCode: Driver = {
  program: "claude",
  setUp: (_, modelOrigin) => ({
    ANTHROPIC_BASE_URL: modelOrigin,
    ANTHROPIC_AUTH_TOKEN: "none",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "0",
  }),
  headless: (prompt) => ["-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", "Bash,mcp__stillroom"],
  run: (command) => ({ tool: "Bash", input: { command } }),
  write: (path, line) => ({ tool: "Write", input: { file_path: path, content: `${line}\n` } }),
};

/** Codex's model calls every tool from JavaScript. */
const codexCall = (tool: string, input: unknown): Step => ({
  tool: "exec",
  input: `text(await tools.${tool}(${JSON.stringify(input)}));`,
});

const codex: Driver = {
  program: "codex",
  setUp(home, modelOrigin) {
    const provider = `name = "scripted"\nbase_url = "${modelOrigin}/v1"\nwire_api = "responses"\nrequest_max_retries = 0\nstream_max_retries = 0`;
    home.write(
      ".codex/config.toml",
      `model_provider = "scripted"\nanalytics.enabled = false\n\n[model_providers.scripted]\n${provider}\n`,
    );
    return {};
  },
  headless: (prompt) => [
    "exec",
    "--skip-git-repo-check",
    "--dangerously-bypass-hook-trust",
    "--sandbox=danger-full-access",
    prompt,
  ],
  isAside: ({ text }) => text.includes("single-line task title"),
  run: (cmd) => codexCall("exec_command", { cmd }),
  write: (path, line) => codexCall("apply_patch", `*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch`),
};

export const DRIVERS = { "claude-code": claudeCode, codex };
