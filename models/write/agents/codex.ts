import { join } from "node:path";
import { z } from "zod";
import { parseJson } from "../../../notes/json.js";
import { writeDurably } from "../../../notes/write.js";
import { unavailable } from "../../errors.js";
import { writerFolder } from "../program.js";
import { type Exchange, linesAs, type RunAgent, type WriterAgent } from "./writer-agent.js";

/** How Codex's small models are named. The catalog has the newest first. */
const CHEAP_MODEL = /-(?:luna|mini)$/;
const MOST_CATALOG_BYTES = 16 * 1024 * 1024;

/** Codex has no one switch for its tools and extensions. It ignores a name that its version does not know. */
const FEATURES_OFF = [
  "apps",
  "browser_use",
  "code_mode",
  "code_mode_only",
  "computer_use",
  "goals",
  "hooks",
  "image_generation",
  "memories",
  "multi_agent",
  "multi_agent_v2",
  "plugins",
  "shell_snapshot",
  "shell_tool",
  "sleep_tool",
  "tool_suggest",
  "unbounded_connection_retries",
  "unified_exec",
  "view_image",
];

const ISOLATED = [
  ...FEATURES_OFF.map((feature) => `features.${feature}=false`),
  "agents.enabled=false",
  "tools.update_plan.enabled=false",
  "tools.experimental_request_user_input.enabled=false",
  'web_search="disabled"',
  "notify=[]",
  "project_doc_max_bytes=0",
  "skills.include_instructions=false",
  "include_environment_context=false",
  "include_permissions_instructions=false",
  'approval_policy="never"',
  'model_reasoning_effort="medium"',
];

/** The other tools come with a model's entry in the catalog, so Codex is given a copy that has none. */
const NO_TOOLS = {
  tool_mode: null,
  shell_type: "disabled",
  apply_patch_tool_type: null,
  multi_agent_version: null,
  experimental_supported_tools: [],
  supports_search_tool: false,
};

const catalogSchema = z.object({ models: z.array(z.looseObject({ slug: z.string() })) });
const serversSchema = z.array(z.object({ name: z.string() }));
const eventSchema = z.object({
  type: z.string(),
  item: z.object({ type: z.string(), text: z.string().optional() }).optional(),
  usage: z.object({ input_tokens: z.int(), output_tokens: z.int() }).optional(),
  error: z.object({ message: z.string() }).optional(),
});

const overriding = (settings: readonly string[]): string[] => settings.flatMap((setting) => ["-c", setting]);
/** A JSON string is a TOML string too. */
const quoted = (text: string): string => JSON.stringify(text);

/**
 * `$name` in a prompt makes Codex add that skill's instructions, and no setting stops it. An invisible word joiner after
 * the sign does, and is taken out of the reply again, where it may come as a JSON escape.
 */
const withoutMentions = (text: string): string => text.replace(/\$(?=[\w-])/g, "$&\u2060");
const JOINER = /(?<=\$)(?:\u2060|\\u2060)/g;

export const codex: WriterAgent = {
  title: "Codex",
  program: "codex",
  defaultModel: "a cheap model",
  async prepare(run, { paths, writer }, signal) {
    const [{ models }, servers] = await Promise.all([
      lookUp(run, ["debug", "models"], catalogSchema, signal),
      lookUp(run, ["mcp", "list", "--json"], serversSchema, signal),
    ]);
    const model = writer.model ?? models.find(({ slug }) => CHEAP_MODEL.test(slug))?.slug;
    if (!model) throw unavailable("Codex lists no small model. Name one in writer.model.");
    const [catalog, instructions] = [
      join(writerFolder(paths), "codex-models.json"),
      join(writerFolder(paths), "codex.md"),
    ];
    await writeDurably(catalog, JSON.stringify({ models: models.map((entry) => ({ ...entry, ...NO_TOOLS })) }));
    // In place of thousands of tokens on how to write code.
    await writeDurably(instructions, "Follow the developer's instructions.\n");
    const settings = [
      ...ISOLATED,
      `mcp_servers={${servers.map(({ name }) => `${quoted(name)}={enabled=false}`).join(",")}}`,
      `model_catalog_json=${quoted(catalog)}`,
      `model_instructions_file=${quoted(instructions)}`,
    ];
    const flags = ["--json", "--ephemeral", "--skip-git-repo-check", "--sandbox=read-only", `--model=${model}`];
    return {
      invocation: ({ system, input }) => ({
        args: ["exec", ...flags, ...overriding([...settings, `developer_instructions=${quoted(system)}`]), "-"],
        stdin: `Input:\n${withoutMentions(input)}`,
      }),
      read,
    };
  },
};

async function lookUp<Value>(
  run: RunAgent,
  args: string[],
  schema: z.ZodType<Value>,
  signal?: AbortSignal,
): Promise<Value> {
  const { stdout, failure } = await run({
    args: [...overriding(ISOLATED), ...args],
    mostBytes: MOST_CATALOG_BYTES,
    signal,
  });
  const value = schema.safeParse(parseJson(stdout)).data;
  if (!value)
    throw unavailable(failure ?? `\`codex ${args.join(" ")}\` did not print what was expected. Update Codex.`);
  return value;
}

function read(stdout: string): ReturnType<Exchange["read"]> {
  const events = linesAs(eventSchema, stdout);
  const { usage, error } = events.findLast(({ type }) => type === "turn.completed" || type === "turn.failed") ?? {};
  if (error) return { refusal: error.message };
  const text = events.findLast(({ item }) => item?.type === "agent_message")?.item?.text ?? "";
  return usage && { text: text.replace(JOINER, ""), tokensIn: usage.input_tokens, tokensOut: usage.output_tokens };
}
