import { utimesSync } from "node:fs";
import Database from "better-sqlite3";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadRedactor } from "../../../notes/redact/redact.js";
import { statementsOf } from "../../../promoters/digest/dialogue.js";
import { digest } from "../../../promoters/digest/job.js";
import { readSession } from "../../../promoters/digest/session.js";
import { claudeCode } from "../../../promoters/transcripts/claude-code.js";
import { codex } from "../../../promoters/transcripts/codex.js";
import { openClaw } from "../../../promoters/transcripts/openclaw.js";
import { plainRecord } from "../../../promoters/transcripts/plain.js";
import { readJsonLines } from "../../../promoters/transcripts/records.js";
import { type Home, makeHome, makeRun } from "../../support/home.js";
import { claudeSession, codexSession, jsonl, readDigests } from "../../support/transcripts.js";

const [cwd, timestamp] = ["/made-up/shop", "2026-03-04T12:00:00Z"];
const [ASK, ERROR, DONE] = ["Fix the crème page.", "error: no rule", "It builds now."];

/** A Zstandard frame that holds its content in one raw block. */
function zstd(content: Buffer) {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58, 0, 0, 0]);
  header.writeUIntLE((content.length << 3) | 1, 6, 3);
  return Buffer.concat([header, content]);
}

const claude = claudeSession().user(ASK).fail("make", ERROR).edit("Makefile").bash("make").agent(DONE).records;
const codexOf = (generation: "bare" | "events" | "items") =>
  codexSession({ generation }).user(ASK).shell("make", ERROR, 2).patch("Makefile").shell("make").agent(DONE);
const CALLS = [
  { id: "1", name: "exec", arguments: { command: "make" }, output: ERROR },
  { id: "2", name: "edit", arguments: { path: "Makefile" }, output: "" },
  { id: "3", name: "exec", arguments: { command: "make" }, output: "" },
];
const claw = [
  { type: "session", id: "s", cwd, timestamp },
  ...[
    { role: "user", content: "Read HEARTBEAT.md if it exists." },
    { role: "assistant", content: "HEARTBEAT_OK" },
    {
      role: "user",
      content: `Sender (untrusted metadata):\n\`\`\`json\n{}\n\`\`\`\n\n[Wed 2026-03-04 12:00 UTC] ${ASK}\n[message_id: 7]`,
    },
    ...CALLS.flatMap(({ output, ...call }) => [
      { role: "assistant", content: [{ type: "toolCall", ...call }] },
      { role: "toolResult", toolCallId: call.id, content: output, isError: output !== "" },
    ]),
    {
      role: "assistant",
      content: [
        { type: "thinking", text: "Hm." },
        { type: "text", text: DONE },
      ],
    },
  ].map((message, n) => ({ type: "message", id: `m${n}`, parentId: `m${n - 1}`, timestamp, message })),
];
const chat: any[] = [
  { role: "system", content: "Uses tabs.", cwd },
  { role: "user", content: ASK, timestamp },
  ...CALLS.flatMap(({ id, output, ...call }) => [
    { role: "assistant", content: null, tool_calls: [{ id, function: call }] },
    { role: "tool", tool_call_id: id, content: JSON.stringify({ output, exit_code: output ? 2 : 0 }) },
  ]),
  { role: "assistant", content: DONE },
];

const withImage = (text: string) =>
  `\0json:${JSON.stringify([
    { type: "text", text },
    { type: "image_url", image_url: { url: `data:image/png;base64,${"QUJD".repeat(50)}` } },
  ])}`;

function hermes(home: Home, file: string) {
  const database = new Database(home.write(file, ""));
  database.exec(`PRAGMA journal_mode = WAL; CREATE TABLE sessions (id, source, cwd); INSERT INTO sessions VALUES ('s', 'cli', '${cwd}');
    CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls, tool_call_id, timestamp, active, compacted)`);
  const insert = database.prepare("INSERT INTO messages VALUES (NULL, 's', ?, ?, ?, ?, ?, ?, ?)");
  const add = ({ role, content, tool_calls, tool_call_id }: any, active: number, compacted: number) =>
    insert.run(
      role,
      content === ASK ? withImage(content) : content,
      JSON.stringify(tool_calls),
      tool_call_id,
      Date.parse(timestamp) / 1000,
      active,
      compacted,
    );
  add({ role: "user", content: "Taken back." }, 0, 0);
  for (const message of chat.slice(0, 4)) add(message, 0, 1);
  for (const message of [{ role: "user", content: "[CONTEXT COMPACTION] Uses tabs." }, ...chat.slice(1)])
    add(message, 1, 0);
  database.close();
}

function clawDatabase(home: Home) {
  home.write(".openclaw/agents/main/sessions/s.jsonl", jsonl(claw.slice(0, 4)));
  const database = new Database(home.write(".openclaw/agents/main/agent/openclaw-agent.sqlite", ""));
  database.exec("CREATE TABLE transcript_events (session_id, seq, event_json, created_at, event_zstd)");
  for (const [seq, record] of claw.entries()) {
    const [json, isCompressed] = [JSON.stringify(record), seq % 2 === 1];
    database
      .prepare("INSERT INTO transcript_events VALUES ('s', ?, ?, ?, ?)")
      .run(seq, isCompressed ? null : json, Date.parse(timestamp), isCompressed ? zstd(Buffer.from(json)) : null);
  }
  database.close();
}

const windows = (records: object[]) => `\uFEFF${jsonl(records).replaceAll("\n", "\r\n\r\n").trimEnd()}`;
const dated = (path: string) => utimesSync(path, new Date(timestamp), new Date(timestamp));

test.each<[string, (home: Home) => unknown]>([
  ["Claude Code", (home) => home.write(".claude/projects/-x/s.jsonl", jsonl(claude))],
  ["Claude Code, with a BOM and CRLF", (home) => home.write(".config/claude/projects/-x/s.jsonl", windows(claude))],
  ["Codex, bare items", (home) => dated(codexOf("bare").save(home))],
  ["Codex, message events", (home) => codexOf("events").save(home)],
  ["Codex, completed items", (home) => codexOf("items").save(home)],
  [
    "Codex, compressed",
    (home) => home.write(`${codexOf("events").file}.zst`, zstd(Buffer.from(windows(codexOf("events").records)))),
  ],
  [
    "OpenClaw, a retired file",
    (home) =>
      ["s.jsonl.reset.1", "s.trajectory.jsonl"].map((name) =>
        home.write(`.openclaw/agents/main/sessions/${name}`, jsonl(claw)),
      ),
  ],
  ["OpenClaw, its database", clawDatabase],
  ["Hermes", (home) => hermes(home, ".hermes/state.db")],
  ["Hermes, a profile", (home) => hermes(home, ".hermes/profiles/work/state.db")],
  ["plain JSONL", (home) => home.write(".local/share/stillroom/transcripts/bot/s.jsonl", jsonl(chat))],
  [
    "plain JSONL, in a folder from settings",
    (home) => [home.configure({ digest: { folder: "~/logs" } }), home.write("logs/s.jsonl", windows(chat))],
  ],
])("the same session reads the same from %s", async (_, save) => {
  const home = makeHome();
  save(home);
  expect(await digest(home.settings, makeRun())).toMatchObject({ counts: { written: 1 }, problems: [] });
  const [{ statements, file }] = readDigests(home);
  expect(file).toMatch(/^shop\/2026-03-04-/);
  expect(statements.map(({ text }) => text)).toEqual([
    ASK,
    DONE,
    ASK,
    "`make` failed with `error: no rule`. After editing `Makefile`, it worked.",
    DONE,
    "Edited `Makefile`.",
    "Ran `make`.",
  ]);
  expect((await digest(home.settings, makeRun())).counts.unchanged).toBe(1);
});

test("Codex: a fork adds only what is new, a rollback takes turns back, and an abort marks a correction", async () => {
  const home = makeHome();
  dated(codexSession({ id: "a" }).user(ASK).agent(DONE).save(home));
  const fork = codexSession({ id: "b", meta: { forked_from_id: "a" } })
    .user(ASK)
    .agent(DONE)
    .user("Taken back.");
  fork.add("event_msg", { type: "thread_rolled_back", num_turns: 1 }).user("Again.").user("Again.");
  fork.add("event_msg", { type: "turn_aborted", reason: "interrupted" }).user("Not that one.").save(home);
  await digest(home.settings, makeRun());
  const said = readDigests(home)[1].statements.filter(({ speaker }) => speaker === "user");
  expect(said).toMatchObject([{ text: "Again." }, { text: "Again." }, { text: "Not that one.", mark: "correction" }]);
});

test("Codex: a session keeps its words though it goes on after its fork has ended", async () => {
  const home = makeHome();
  const fork = codexSession({ id: "a", start: "2026-03-04T13:00:00Z", meta: { forked_from_id: "b" } });
  dated(fork.user(ASK).agent(DONE).user("Review it.").save(home));
  codexSession({ id: "b" }).user(ASK).agent(DONE).user("Ship it.").save(home);
  await digest(home.settings, makeRun());
  const said = readDigests(home).map(({ statements }) => statements.filter(({ speaker }) => speaker === "user"));
  expect(said).toMatchObject([[{ text: "Review it." }], [{ text: ASK }, { text: "Ship it." }]]);
});

test("Codex: a skill that it loads is not the person's words", async () => {
  const home = makeHome();
  const content = [{ type: "input_text", text: "<skill>\n<name>kiln</name>\nNever open the door.\n</skill>" }];
  codexSession().user(ASK).add("response_item", { type: "message", role: "user", content }).agent(DONE).save(home);
  await digest(home.settings, makeRun());
  expect(readDigests(home)[0].text).not.toContain("door");
});

/** Real records with one value swapped for any other reach further into a reader than random bytes do. */
function damaged(records: object[]) {
  return fc.tuple(fc.nat(400), fc.jsonValue()).map(([place, junk]) => {
    let seen = 0;
    const swap = (key: string, value: unknown) => (key && ++seen % 37 === place % 37 ? junk : value);
    return Buffer.from(records.map((record) => `${JSON.stringify(record, swap)}\n`).join(""));
  });
}

test.each([
  ["Claude Code", claudeCode, claude, "s.jsonl"],
  ["Codex", codex, [...codexOf("events").records, ...codexOf("items").records], "s.jsonl"],
  ["compressed Codex", codex, codexOf("bare").records, "s.jsonl.zst"],
  ["OpenClaw", openClaw, claw, "s.jsonl"],
  ["plain", () => plainRecord, chat, "s.jsonl"],
])("the %s reader takes any bytes", async (_, interpreter, records, name) => {
  const home = makeHome();
  const reading = { redactor: await loadRedactor(), isCopy: () => false };
  const bytes = fc.oneof(fc.uint8Array({ size: "medium" }).map(Buffer.from), damaged(records));
  await fc.assert(
    fc.asyncProperty(bytes, fc.boolean(), async (content, isFramed) => {
      const path = home.write(name, isFramed && name.endsWith(".zst") ? zstd(content) : content);
      const session = await readSession({ path, read: () => readJsonLines(path, interpreter()) }, reading);
      for (const { text } of statementsOf(session, [], "2026-03-04")) expect(text).toMatch(/\S/);
    }),
  );
});
