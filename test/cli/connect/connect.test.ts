import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { planConnect, planRemove } from "../../../cli/connect/connect.js";
import { filesOf } from "../../../cli/connect/entries.js";
import { containersIn, withEntries, withoutEntries } from "../../../cli/connect/rewrite.js";
import { json } from "../../../cli/edit/json.js";
import { AGENT_NAMES, type AgentName } from "../../../notes/agents.js";
import { shellLine, shellWords } from "../../../services/install.js";
import { BIN, type Home, makeHome, snapshot } from "../../support/home.js";
import { freePort } from "../../support/service.js";

const connect = async (home: Home, agent: AgentName) => (await planConnect(home.env, agent)).apply();
const remove = async (home: Home, agent: AgentName) => (await planRemove(home.env, agent)).apply();
const read = (home: Home, file: string) => readFileSync(join(home.path, file), "utf8");
const everything = (home: Home) => [readdirSync(home.path, { recursive: true }).sort(), snapshot(home.path)];
const server = { command: process.execPath, args: [expect.stringMatching(/^--env-file=/), BIN, "mcp"] };

const JSON_SAMPLES = [
  "",
  "{}",
  "{ }\n",
  "{\n}\n",
  "// nothing yet\n",
  "{ // nothing yet\n}\n",
  "{ /* nothing yet */ }\n",
  '{"a":1,"mcpServers":{},"hooks":{"SessionStart":[]}}',
  '{\n\t"mcpServers": {\n\t\t"other": { "command": "x" } // mine, really\n\t},\n\t"hooks": {\n\t}\n}\n',
  '{\n  // why\n  "big": 12345678901234567890,\n  "url": "http://a/*b", /* kept */\n}\n',
  '{\n    "hooks": {\n        "SessionStart": [\n            {"matcher": "", "hooks": [{"type": "command", "command": "é"}]}\n        ]\n    }  \n}',
];

const SAMPLES: [AgentName, string, string[]][] = [
  ["claude-code", ".claude.json", JSON_SAMPLES],
  ["claude-code", ".claude/settings.json", JSON_SAMPLES],
  [
    "openclaw",
    ".openclaw/openclaw.json",
    ["{\n  // JSON5\n  agent: { name: 'it\\'s \"x\"' },\n  mcp: { servers: { a: {}, }, },\n}\n", '{"mcp":{}}'],
  ],
  [
    "codex",
    ".codex/config.toml",
    [
      "",
      'model = "x"',
      "# only\n\n",
      "[mcp_servers]\n",
      'a = """\n[mcp_servers.stillroom]\n"""\n[mcp_servers.b] # mine\ncommand = "b"\n',
    ],
  ],
  [
    "hermes",
    ".hermes/config.yaml",
    [
      "",
      "# only a comment",
      "---\nmodel: 0123 # kept\nprompt: |\n  text\n",
      "mcp_servers:\nmodel: x\n",
      "mcp_servers: # none yet\n",
      "mcp_servers: {} # none yet\n",
      "mcp_servers: null",
      "mcp_servers: { a: { command: a } }\n",
      "mcp_servers:\n    a:\n        args:\n        - x # why\n\n# next\nmodel:   'x'",
      "mcp_servers:\n  a:\n    env:",
    ],
  ],
];

describe.each(SAMPLES)("%s's %s", (agent, file, samples) => {
  const saved = samples.flatMap((text) => [text, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
  const parse = (text: string): any =>
    (file.endsWith("toml")
      ? parseToml
      : file.endsWith("yaml")
        ? parseYaml
        : agent === "openclaw"
          ? json.parse
          : parseJsonc)(text.replace("\uFEFF", ""));

  test.each(saved)("gains its entries once, and gets back every byte of %j", async (text) => {
    const home = makeHome();
    home.write(file, text);
    const before = everything(home);
    await connect(home, agent);
    const after = read(home, file);
    const data = parse(after);
    if (file.endsWith("settings.json"))
      expect(data.hooks.SessionStart.at(-1).hooks[0].command).toContain("hook session-start");
    else expect((data.mcpServers ?? data.mcp_servers ?? data.mcp.servers).stillroom).toEqual(server);
    for (const comment of text.match(/(?:\/\/|#) .*|\/\* .*\*\//g) ?? []) expect(after).toContain(comment);
    if (text.includes("\r\n")) expect(after).not.toMatch(/[^\r]\n/);
    expect((await planConnect(home.env, agent)).isChange).toBe(false);
    await remove(home, agent);
    expect(everything(home)).toEqual(before);
  });
});

test("any JSON settings keep their values, and come back byte for byte", () => {
  const [, file] = filesOf(
    { title: "", next: "", hooks: { path: "x", agent: "codex" }, mcp: { path: "", format: json, servers: [] } },
    ["node", BIN],
  );
  const settings = fc.dictionary(
    fc.string().filter((key) => !["hooks", "__proto__"].includes(key)),
    fc.jsonValue({ maxDepth: 2 }),
  );
  fc.assert(
    fc.property(settings, fc.constantFrom("", "\t", "   "), (values, indent) => {
      const text = JSON.stringify(values, null, indent);
      const connected = withEntries(file as any, text).text;
      expect(JSON.parse(connected)).toEqual({ ...JSON.parse(text), hooks: expect.any(Object) });
      expect(withoutEntries(file as any, connected, containersIn(file as any, text)).text).toBe(text);
    }),
  );
});

test("an empty HOME is empty again, in whichever order agents leave", async () => {
  const home = makeHome();
  rmSync(join(home.path, ".config"), { recursive: true });
  for (const agent of AGENT_NAMES) await connect(home, agent);
  for (const agent of AGENT_NAMES) await remove(home, agent);
  expect(readdirSync(home.path)).toEqual([]);
});

test("with the record of connecting lost, removing leaves valid settings", async () => {
  const home = makeHome();
  await connect(home, "cursor");
  rmSync(home.settings.paths.state, { recursive: true });
  await remove(home, "cursor");
  expect(read(home, ".cursor/mcp.json")).toBe("{}\n");
});

test("what the user changed in between stays, and nothing else does", async () => {
  const home = makeHome();
  home.write(".codex/config.toml", 'model = "a"\n');
  home.write(".hermes/config.yaml", "model: a\n");
  for (const agent of ["codex", "hermes"] as const) await connect(home, agent);
  const more = '\n# mine\n[mcp_servers.b]\ncommand = "b"\n';
  home.write(
    ".codex/config.toml",
    `${read(home, ".codex/config.toml").replace('"a"', '"b"')}\n[mcp_servers.stillroom.env]\nA = "1"\n${more}`,
  );
  const withOwnServer = read(home, ".hermes/config.yaml").replace(/^hooks:/m, "  b:\n    command: b\n$&");
  home.write(".hermes/config.yaml", withOwnServer);
  const hooks = JSON.parse(read(home, ".codex/hooks.json"));
  const mine = { type: "command", command: "say hello" };
  hooks.hooks.SessionStart[0].hooks.push(mine);
  home.write(".codex/hooks.json", JSON.stringify(hooks, null, 4));

  for (const agent of ["codex", "hermes"] as const) await remove(home, agent);
  expect(read(home, ".codex/config.toml")).toBe(`model = "b"\n${more}`);
  expect(read(home, ".hermes/config.yaml")).toBe("model: a\nmcp_servers:\n  b:\n    command: b\n");
  expect(read(home, ".codex/hooks.json")).toBe(
    JSON.stringify({ hooks: { SessionStart: [{ hooks: [mine] }] } }, null, 4),
  );
});

test("entries of a Node that is gone are replaced, and the user's own entry is not", async () => {
  const home = makeHome();
  const own = '{"mcpServers":{"stillroom":{"type":"http","url":"http://127.0.0.1:8492/mcp"}}}';
  home.write(".claude.json", own);
  await connect(home, "claude-code");
  const hooks = read(home, ".claude/settings.json");
  home.write(".claude/settings.json", hooks.replaceAll(process.execPath, "/gone/node"));
  await connect(home, "claude-code");
  expect(read(home, ".claude/settings.json")).toBe(hooks);
  await remove(home, "claude-code");
  expect(read(home, ".claude.json")).toBe(own);
  expect(existsSync(join(home.path, ".claude"))).toBe(false);
});

test("a linked file stays linked and keeps its mode, and a token stays out of it", async () => {
  const home = makeHome();
  const real = home.write("dotfiles/claude.json", "{}\n");
  chmodSync(real, 0o664);
  symlinkSync(real, join(home.path, ".claude.json"));
  Object.assign(home.env, { STILLROOM_URL: `http://127.0.0.1:${await freePort()}`, STILLROOM_TOKEN: "made-up-token" });
  await connect(home, "claude-code");
  expect(lstatSync(join(home.path, ".claude.json")).isSymbolicLink()).toBe(true);
  expect(statSync(real).mode & 0o777).toBe(0o664);
  expect(read(home, ".claude.json") + read(home, ".claude/settings.json")).not.toContain("made-up-token");
  const [flag] = JSON.parse(read(home, ".claude.json")).mcpServers.stillroom.args;
  expect(execFileSync(process.execPath, [flag, "-p", "process.env.STILLROOM_TOKEN"], { env: {} }).toString()).toBe(
    "made-up-token\n",
  );
});

test("a link to a file that is not there yet stays a link, as does one made after connecting", async () => {
  const home = makeHome();
  const isLink = (file: string) => lstatSync(join(home.path, file)).isSymbolicLink();
  home.write(".cursor/.keep", "");
  symlinkSync("../dotfiles/hooks.json", join(home.path, ".cursor/hooks.json"));
  await connect(home, "cursor");
  expect(read(home, "dotfiles/hooks.json")).toContain("hook session-start");
  const adopted = home.write("dotfiles/mcp.json", read(home, ".cursor/mcp.json"));
  rmSync(join(home.path, ".cursor/mcp.json"));
  symlinkSync(adopted, join(home.path, ".cursor/mcp.json"));

  await remove(home, "cursor");
  expect([isLink(".cursor/hooks.json"), isLink(".cursor/mcp.json")]).toEqual([true, true]);
  expect(JSON.parse(read(home, ".cursor/hooks.json"))).toEqual({ version: 1 });
  expect(JSON.parse(read(home, ".cursor/mcp.json"))).toEqual({});
});

test("settings in a read-only folder, as Nix keeps them, are named before any file changes", () => {
  const home = makeHome();
  const real = home.write("store/hooks.json", "{}\n");
  home.write(".cursor/mcp.json", "{}\n");
  symlinkSync(real, join(home.path, ".cursor/hooks.json"));
  const before = everything(home);
  // Root may write anywhere, until it gives up that capability.
  const asUser = process.getuid?.() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];
  const [program, ...args] = [...asUser, process.execPath, BIN, "connect", "cursor", "--yes"];
  chmodSync(dirname(real), 0o555);
  const { stderr } = spawnSync(program, args, { env: home.env, encoding: "utf8" });
  chmodSync(dirname(real), 0o755);
  expect(stderr).toMatch(/hooks\.json: .*store is read-only\. Nothing was changed/);
  expect(everything(home)).toEqual(before);
});

test("OpenCode's entry is found in its first file after the user has added the second", async () => {
  const home = makeHome();
  home.write(".config/opencode/opencode.json", "{}\n");
  await connect(home, "opencode");
  home.write(".config/opencode/opencode.jsonc", "{} // mine\n");
  expect((await planConnect(home.env, "opencode")).isChange).toBe(false);
  await remove(home, "opencode");
  expect(snapshot(join(home.path, ".config/opencode"))).toEqual({
    "opencode.json": "{}\n",
    "opencode.jsonc": "{} // mine\n",
  });
});

test("one agent in two folders keeps two sets of variables, and each leaves without breaking the other", async () => {
  const home = makeHome();
  const before = everything(home);
  const work = { ...home, env: { ...home.env, CODEX_HOME: join(home.path, "work") } };
  const folderFor = (file: string) => {
    const [flag] = (parseToml(read(home, file)) as any).mcp_servers.stillroom.args;
    return execFileSync(process.execPath, [flag, "-p", "process.env.CODEX_HOME"], { env: {}, encoding: "utf8" }).trim();
  };
  for (const one of [home, work, home]) await connect(one, "codex");
  expect([folderFor(".codex/config.toml"), folderFor("work/config.toml")]).toEqual(["undefined", work.env.CODEX_HOME]);
  for (const _ of ["once", "again"]) await remove(home, "codex");
  expect(folderFor("work/config.toml")).toBe(work.env.CODEX_HOME);
  expect((await planConnect(work.env, "codex")).isChange).toBe(false);
  await remove(work, "codex");
  expect(everything(home)).toEqual(before);
});

test.each([
  ["claude-code", ".claude/settings.json", '{\n"a": }', /settings.json: ValueExpected on line 2/],
  ["claude-code", ".claude/settings.json", '{"hooks": []}', /hooks is not an object/],
  ["codex", ".codex/config.toml", "mcp_servers = { a = { command = 'a' } }\n", /Cannot edit .*config.toml/],
  ["cursor", ".cursor/mcp.json", Buffer.from("\uFEFF{}", "utf16le"), /not UTF-8/],
] as const)(
  "settings of %s that cannot be edited are named, and no file changes",
  async (agent, file, content, message) => {
    const home = makeHome();
    home.write(file, content);
    const before = everything(home);
    await expect(connect(home, agent)).rejects.toThrow(message);
    expect(everything(home)).toEqual(before);
  },
);

test("the command previews, and changes nothing without a yes", async () => {
  const home = makeHome();
  const before = everything(home);
  const unanswered = await home.cli("connect", "claude-code");
  expect(unanswered).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("+ SessionStart hook"),
    stderr: expect.stringContaining("--yes"),
  });
  expect(everything(home)).toEqual(before);
  expect((await home.cli("connect", "claude-code", "--yes")).stdout).toMatch(/is connected[\s\S]* up` keeps/);
  execFileSync(process.execPath, [BIN, "connect", "claude-code", "--remove"], {
    env: home.env,
    input: "y\n",
    stdio: "pipe",
  });
  expect(everything(home)).toEqual(before);
});

test("any path reaches the shell as one word", () => {
  const words = ["/a b/it's", "$HOME`id`", '"x"\\', "é;#"];
  expect(execFileSync("sh", ["-c", shellLine(["printf", "%s\\n", ...words])]).toString()).toBe(`${words.join("\n")}\n`);
  expect(shellWords(shellLine(words))).toEqual(words);
});

test("hooks that were connected before stay as they are, and a longer timeout reaches the agent", async () => {
  const home = makeHome();
  await connect(home, "codex");
  const { SessionStart, UserPromptSubmit, PreCompact, SessionEnd } = JSON.parse(read(home, ".codex/hooks.json")).hooks;
  const earlier = { SessionStart, UserPromptSubmit, PreCompact, SessionEnd };
  expect(UserPromptSubmit).toEqual([
    { hooks: [{ type: "command", command: expect.stringMatching(/ hook prompt$/), timeout: 3 }] },
  ]);
  home.write(".codex/hooks.json", JSON.stringify({ hooks: earlier }));
  const plan = await planConnect(home.env, "codex");
  expect(plan.files.flatMap(({ steps }) => steps.map((step) => step.split(" hook")[0]))).toEqual([
    "+ SubagentStart",
    "+ PreToolUse",
    "+ PostToolUse",
    "+ Stop",
  ]);

  home.env.STILLROOM_HOOK_TIMEOUT_MS = "8000";
  await connect(home, "codex");
  const { hooks } = JSON.parse(read(home, ".codex/hooks.json"));
  expect(Object.keys(earlier).map((event) => hooks[event][0].hooks[0].timeout)).toEqual([20, 10, 3, 3]);
});
