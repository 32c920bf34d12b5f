import { join } from "node:path";
import { stringify } from "yaml";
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
  /** How the model calls Stillroom's `remember`, for an agent that does not list that tool in its requests. */
  remember?(input: object): Step;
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
  remember: (input) => ({ tool: "mcp__stillroom__remember", input }),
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
  remember: (input) => codexCall("mcp__stillroom__remember", input),
};

const MODEL = "scripted";
const hasNoTools = ({ tools }: ModelRequest) => tools.length === 0;

const gemini: Driver = {
  program: "gemini",
  setUp(home, modelOrigin) {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
      model: { name: "gemini-2.5-flash" },
    };
    home.write(".gemini/settings.json", JSON.stringify(settings));
    return { GOOGLE_GEMINI_BASE_URL: modelOrigin, GEMINI_API_KEY: "none", GEMINI_CLI_TRUST_WORKSPACE: "true" };
  },
  headless: (prompt) => ["--yolo", "--prompt", prompt],
  run: (command) => ({ tool: "run_shell_command", input: { command } }),
  write: (path, line) => ({ tool: "write_file", input: { file_path: path, content: `${line}\n` } }),
};

const opencode: Driver = {
  program: "opencode",
  setUp(home, modelOrigin) {
    const options = { baseURL: `${modelOrigin}/v1`, apiKey: "none" };
    const provider = { [MODEL]: { npm: "@ai-sdk/openai-compatible", options, models: { [MODEL]: {} } } };
    const settings = { provider, model: `${MODEL}/${MODEL}`, permission: "allow", autoupdate: false };
    home.write(".config/opencode/opencode.json", JSON.stringify(settings));
    // Before it loads a plugin it tries to install its own package for plugins, which here can only time out.
    return { OPENCODE_DISABLE_MODELS_FETCH: "1", npm_config_offline: "true" };
  },
  headless: (prompt) => ["run", prompt],
  isAside: ({ text }) => text.includes("You are a title generator"),
  run: (command) => ({ tool: "bash", input: { command, description: "Run it" } }),
  write: (path, line) => ({ tool: "write", input: { filePath: path, content: `${line}\n` } }),
};

const copilot: Driver = {
  program: "copilot",
  setUp: (_, modelOrigin) => ({
    COPILOT_PROVIDER_BASE_URL: `${modelOrigin}/v1`,
    COPILOT_MODEL: MODEL,
    COPILOT_OFFLINE: "true",
  }),
  headless: (prompt) => ["--allow-all", "--prompt", prompt],
  run: (command) => ({ tool: "bash", input: { command, description: "Run it" } }),
  write: (path, line) => ({ tool: "create", input: { path, file_text: `${line}\n` } }),
};

const cline: Driver = {
  program: "cline",
  setUp(home, modelOrigin) {
    const settings = { provider: "openai-compatible", apiKey: "none", model: MODEL, baseUrl: `${modelOrigin}/v1` };
    const providers = { [settings.provider]: { settings, updatedAt: new Date().toISOString(), tokenSource: "manual" } };
    home.write(
      ".cline/data/settings/providers.json",
      JSON.stringify({ version: 1, lastUsedProvider: settings.provider, providers }),
    );
    // Otherwise it leaves a daemon behind.
    return { CLINE_SESSION_BACKEND_MODE: "local", CLINE_NO_AUTO_UPDATE: "1" };
  },
  headless: (prompt) => ["--act", "--timeout=100", prompt],
  run: (command) => ({ tool: "run_commands", input: { commands: [command] } }),
  write: (path, line) => ({ tool: "editor", input: { path, new_text: `${line}\n` } }),
};

const pi: Driver = {
  program: "pi",
  setUp(home, modelOrigin) {
    const provider = {
      baseUrl: `${modelOrigin}/v1`,
      api: "openai-completions",
      apiKey: "none",
      models: [{ id: MODEL }],
    };
    home.write(".pi/agent/models.json", JSON.stringify({ providers: { [MODEL]: provider } }));
    home.write(".pi/agent/settings.json", JSON.stringify({ defaultProvider: MODEL, defaultModel: MODEL }));
    return { PI_OFFLINE: "1" };
  },
  headless: (prompt) => ["--print", prompt],
  run: (command) => ({ tool: "bash", input: { command } }),
  write: (path, line) => ({ tool: "write", input: { path, content: `${line}\n` } }),
};

const hermes: Driver = {
  program: "hermes",
  setUp(home, modelOrigin) {
    const model = { provider: "custom", default: MODEL, base_url: `${modelOrigin}/v1`, context_length: 200_000 };
    home.write(
      ".hermes/config.yaml",
      stringify({ model, security: { allow_lazy_installs: false, tirith_enabled: false } }),
    );
    return {};
  },
  headless: (prompt) => ["chat", "--yolo", "--accept-hooks", "--query", prompt],
  isAside: hasNoTools,
  run: (command) => ({ tool: "terminal", input: { command } }),
  write: (path, line) => ({ tool: "write_file", input: { path, content: `${line}\n` } }),
};

const openclaw: Driver = {
  program: "openclaw",
  setUp(home, modelOrigin) {
    const models = [{ id: MODEL, name: MODEL, contextWindow: 200_000 }];
    const provider = { baseUrl: `${modelOrigin}/v1`, api: "openai-completions", apiKey: "none", models };
    const defaults = { model: `${MODEL}/${MODEL}`, workspace: join(home.path, "shop"), skipBootstrap: true };
    home.write(
      ".openclaw/openclaw.json",
      JSON.stringify({ models: { providers: { [MODEL]: provider } }, agents: { defaults } }),
    );
    return {};
  },
  headless: (prompt) => [
    "agent",
    "--local",
    "--agent",
    "main",
    "--session-id",
    crypto.randomUUID(),
    "--message",
    prompt,
  ],
  isAside: hasNoTools,
  run: (command) => ({ tool: "exec", input: { command } }),
  remember: (args) => ({ tool: "tool_call", input: { id: "stillroom__remember", args } }),
  write: (path, line) => ({ tool: "write", input: { path, content: `${line}\n` } }),
};

export const DRIVERS = { "claude-code": claudeCode, codex, gemini, opencode, copilot, cline, pi, hermes, openclaw };
