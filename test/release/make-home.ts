// Has commit 2b8188a, built in the folder given, write format-1/home. docs/contributing.md has the command.
// Everything said and noted here is made up.
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { stringify } from "yaml";

const BASE = "/tmp/stillroom-format-1";
const HOME = join(BASE, "home");
const FIXTURE = resolve("test/release/format-1");
const STATE = join(HOME, ".local/share/stillroom");
/** Git keeps no times, so every input gets this one, here and in each copy. */
const MODIFIED = new Date("2026-03-01T00:00:00Z");

// `connect` records where Node and Stillroom are, so both run from the neutral folder.
fs.rmSync(BASE, { recursive: true, force: true });
const release = resolve(process.argv[2]);
for (const part of ["dist", "package.json"]) {
  fs.cpSync(join(release, part), join(BASE, "stillroom", part), { recursive: true });
}
fs.symlinkSync(join(release, "node_modules"), join(BASE, "stillroom/node_modules"));
fs.copyFileSync(process.execPath, join(BASE, "node"));

let today = "2026-02-10";
let calls = 0;

/** Runs the release with its clock set to `today`, a minute later at each call. */
function stillroom(...args: string[]): string {
  const shiftMs = Date.parse(`${today}T12:00:00Z`) + 60_000 * calls++ - Date.now();
  const clock = `const Real = Date; globalThis.Date = class extends Real {
    constructor(...given) { super(...(given.length ? given : [Date.now()])); }
    static now() { return Real.now() + ${shiftMs}; }
    static [Symbol.hasInstance](value) { return value instanceof Real; } };`;
  const program = [`--import=data:text/javascript,${encodeURIComponent(clock)}`, "dist/services/cli/main.js"];
  const env = { HOME, TZ: "UTC" };
  const options = { env, cwd: join(BASE, "stillroom"), encoding: "utf8" } as const;
  return execFileSync(join(BASE, "node"), [...program, ...args], options);
}
const json = (...args: string[]) => JSON.parse(stillroom(...args, "--json"));
const remember = (...args: string[]): string => json("remember", ...args).id;

function write(file: string, text: string) {
  const path = join(HOME, file);
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, text);
  fs.utimesSync(path, MODIFIED, MODIFIED);
}

/** The one file below a folder that holds these words, as a path below HOME. */
function holding(folder: string, words: string): string {
  const files = fs
    .readdirSync(join(HOME, folder), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".md"))
    .map((file) => join(folder, file));
  const found = files.filter((file) => fs.readFileSync(join(HOME, file), "utf8").includes(words));
  if (found.length !== 1) throw new Error(`${found.length} files below ${folder} hold "${words}".`);
  return found[0];
}
const promoted = (words: string) => holding(".claude/memory/promoted", words);
const digest = (words: string) => holding(".local/share/stillroom/digests", words);

type Turn = { user: string } | { agent: string } | { command: string; output: string; fails?: boolean };

const sessionId = (day: number) => `5e551000-0000-4000-8000-${String(day).padStart(12, "0")}`;
const timeOf = (day: number, second: number) => new Date(Date.UTC(2026, 1, day, 9, 0, second)).toISOString();
const jsonl = (records: object[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

function claudeSession(day: number, turns: Turn[]) {
  const messages = turns.flatMap((turn, place): [string, unknown][] => {
    if ("user" in turn) return [["user", turn.user]];
    if ("agent" in turn) return [["assistant", [{ type: "text", text: turn.agent }]]];
    const id = `toolu_${day}_${place}`;
    const content = turn.fails ? `Exit code 1\n${turn.output}` : turn.output;
    return [
      ["assistant", [{ type: "tool_use", id, name: "Bash", input: { command: turn.command } }]],
      ["user", [{ type: "tool_result", tool_use_id: id, content, is_error: Boolean(turn.fails) }]],
    ];
  });
  const records = messages.map(([role, content], place) => ({
    type: role,
    uuid: `record-${day}-${place}`,
    parentUuid: place > 0 ? `record-${day}-${place - 1}` : null,
    sessionId: sessionId(day),
    cwd: "/made-up/kiln",
    timestamp: timeOf(day, place),
    isSidechain: false,
    message: { role, content },
  }));
  write(`.claude/projects/-made-up-kiln/${sessionId(day)}.jsonl`, jsonl(records));
}

function codexSession(day: number, user: string, agent: string) {
  const records = [
    { type: "session_meta", payload: { id: sessionId(day), cwd: "/made-up/kiln" } },
    { type: "event_msg", payload: { type: "user_message", message: user } },
    { type: "event_msg", payload: { type: "agent_message", message: agent } },
  ];
  const file = `.codex/sessions/2026/02/0${day}/rollout-2026-02-0${day}T09-00-00-${sessionId(day)}.jsonl`;
  write(file, jsonl(records.map((record, place) => ({ timestamp: timeOf(day, place), ...record }))));
}

const note = (name: string, fields: object, body: string) =>
  write(`.claude/memory/${name}.md`, `---\n${stringify({ created: "2026-02-01", ...fields })}---\n\n${body}\n`);

write(
  ".config/stillroom/config.yaml",
  stringify({
    collections: { vault: { path: "~/vault", pattern: "**/*.md", ignore: ["drafts/**"], includeByDefault: true } },
    server: { host: "127.0.0.1", allowedHosts: ["memory.example"] },
    scan: { everySeconds: 5, watch: false },
    schedule: { digest: "15 * * * *", promote: "0 22 * * *", distil: "0 8 * * 1", expire: false },
    embedding: { gpu: false, timeoutSeconds: 30 },
    writer: { maxTokensPerRun: 20_000, contextTokens: 4096, timeoutSeconds: 60 },
    digest: { exclude: ["diary"] },
    redact: { patterns: ["KILN-\\d{8}"], allow: ["swordfish"] },
    promote: { minScore: 6, reviewScore: 3, reflect: false },
    distil: { afterDays: 14, maxLines: 50 },
    archive: { timeoutSeconds: 10 },
    auth: { required: false, ratePerMinute: 600 },
  }),
);
write(".claude/settings.json", '{\n  "theme": "dark"\n}\n');
write(".codex/config.toml", '# Mine.\napproval_policy = "on-request"\n');
write("vault/glazes.md", "\uFEFF# Glazes\r\n\r\nCeladon needs a reducing atmosphere.\r\n");
write(".claude/memory/core-context.md", "# Core context\n\nThe studio makes stoneware.\n");
note(
  "dns",
  { tier: "working", tags: ["network"], expires: "never" },
  "# DNS\n\nThe resolver runs on the attic router.",
);
note("backups", { tier: "distilled" }, "# Backups\n\nSnapshots go to the cellar disk every night.");
note("fair", { tier: "working", expires: "2026-02-15" }, "# Spring fair\n\nThe stall needs two trestles.");

claudeSession(1, [
  { user: "Add a cooling curve to the firing chart. Always run the migrations before the tests." },
  { agent: "The chart now draws the cooling curve. It was flat because the sensor reports tenths of a degree." },
]);
claudeSession(2, [
  { user: "Run the glaze calculator's tests." },
  { command: "pytest tests/glaze", output: "bash: pytest: command not found", fails: true },
  { command: "uv run pytest tests/glaze", output: "12 passed" },
  { agent: "All twelve tests of the glaze calculator pass." },
]);
claudeSession(3, [
  { user: "The shelf planner is slow. What are the options?" },
  { agent: "There are two ways.\n\n1. Cache the shelf layouts.\n2. Plan in a worker.\n\nWhich do you want?" },
  { user: "let's do 1 because it is simpler" },
  { command: "npm run build", output: "Built." },
  { agent: "The shelf layouts are now cached." },
]);
claudeSession(4, [
  { user: "Never deploy on Fridays. And fix the label printer's margins." },
  { agent: "The label printer's margins are now four millimetres." },
]);
claudeSession(5, [
  { user: "Sort the invoices by date. Always copy the bookkeeper on invoice emails." },
  { agent: "Invoices are now sorted by date." },
]);
claudeSession(6, [{ user: "Draft the surprise party invitation." }, { agent: "The invitation is drafted." }]);
claudeSession(7, [{ user: "Rename the clay inventory columns." }, { agent: "The inventory columns are renamed." }]);
claudeSession(8, [{ user: "Why does the thermocouple drift?" }, { agent: "Its cold junction sits beside the flue." }]);
codexSession(9, "I prefer tabs in Makefiles. Tidy the pottery wheel's build.", "The wheel's build has one target now.");

for (const agent of ["claude-code", "codex"]) stillroom("connect", agent, "--yes");
const { token } = json("token", "create", "shop-bot", "--app", "shop", "--access", "write");
const ids: Record<string, string> = {};
ids.scoped = remember("Parcels leave at noon.", "--app", "shop", "--external-id", "parcels");
ids.superseded = remember("Firings start on Mondays.", "--project", "kiln", "--subject", "firing-day");
ids.forgotten = remember("The spare key lies under the blue planter.");
ids.wronglyOutdated = remember("Nothing new to report on Alder.");
stillroom("run", "digest", "promote", "archive", "--no-embed");

today = "2026-02-12";
ids.superseding = remember("Firings start on Thursdays.", "--project", "kiln", "--subject", "firing-day");
ids.lookAlike = remember("Nothing new to report on Birch.");
stillroom("feedback", ids.scoped, "up");
stillroom("forget", ids.forgotten);
note("dns", { tier: "working", tags: ["network"], expires: "never" }, "# DNS\n\nThe resolver runs on the hall router.");
const files = {
  rule: promoted("Always run the migrations"),
  commandPair: promoted("instead of `pytest"),
  bareChoice: promoted("because it is simpler"),
  editedNote: promoted("Never deploy on Fridays"),
  forgottenNote: promoted("Always copy the bookkeeper"),
  codexPreference: promoted("I prefer tabs"),
  digest: digest("cooling curve"),
  digestWithMutedLine: digest("bookkeeper"),
  forgottenDigest: digest("surprise party"),
  editedDigest: digest("clay inventory"),
  digestWithoutTranscript: digest("thermocouple"),
};
fs.appendFileSync(join(HOME, files.editedNote), "\nUrgent repairs are the exception.\n");
fs.appendFileSync(join(HOME, files.editedDigest), "\nThe old column names are on the whiteboard.\n");
for (const file of [files.forgottenNote, files.forgottenDigest]) stillroom("forget", join(HOME, file));
fs.rmSync(join(HOME, `.claude/projects/-made-up-kiln/${sessionId(8)}.jsonl`));
stillroom("run", "digest", "promote", "archive", "--no-embed");

today = "2026-03-02";
stillroom("run", "all", "--no-embed");

const settings = (await import(join(BASE, "stillroom/dist/notes/settings/load.js"))).loadSettings({ HOME });

// Indexes may be rebuilt, and locks hold nothing.
for (const path of [join(HOME, ".cache"), join(STATE, "locks"), join(FIXTURE, "home")]) {
  fs.rmSync(path, { recursive: true, force: true });
}
fs.cpSync(HOME, join(FIXTURE, "home"), { recursive: true });
// What the digest job hashed with a transcript's path, size and time, to tell that nothing had changed.
const digestRecipe = JSON.stringify([settings.digest, settings.redact, null]);
const made = { base: BASE, digestRecipe, modified: MODIFIED, now: "2026-03-03T12:00:00Z", token, ids, files };
fs.writeFileSync(join(FIXTURE, "made.json"), `${JSON.stringify(made, null, 2)}\n`);
fs.rmSync(BASE, { recursive: true });
