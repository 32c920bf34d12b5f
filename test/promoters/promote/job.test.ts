import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { fingerprint } from "../../../notes/text.js";
import { digest } from "../../../promoters/digest/job.js";
import { describeFailure } from "../../../promoters/digest/wording.js";
import { makeRun } from "../../support/home.js";
import { makePipeline } from "../../support/pipeline.js";
import { claudeSession } from "../../support/transcripts.js";

const RULE = "Always squash commits before merging.";
const failure = (command: string, error: string, worked: string, more = {}) => ({
  section: "dialogue" as const,
  speaker: "tool" as const,
  text: describeFailure({ command, error, worked, edited: [], ran: [], ...more }),
});

describe("promote", () => {
  it("writes a note that opens with its statement, quotes its evidence and links to it", async () => {
    const p = makePipeline();
    const source = p.session([
      "Add a login page.",
      "Looks fine, and I prefer short functions because they read better",
    ]);
    expect((await p.promote()).counts.promoted).toBe(1);
    const [note] = p.promoted();
    expect(note).toMatchObject({
      title: "Prefers short functions",
      kind: "preference",
      scope: { project: "kiln" },
      created: "2026-02-02",
    });
    expect(p.statements()).toEqual(["I prefer short functions because they read better."]);
    expect(note.text).toContain("> Looks fine, and I prefer short functions");
    expect(resolve(dirname(note.path), note.links[0])).toBe(source);
    expect(JSON.stringify(p.state()[1])).not.toContain("short functions because");
  });

  it("reads a clause that the digest broke across two lines", async () => {
    const p = makePipeline();
    p.session(["I am glazing, and I prefer thin,", "even coats, and I am late"].map((text) => ({ text, turn: 1 })));
    await p.promote();
    expect(p.statements()).toEqual(["I prefer thin, even coats."]);
  });

  it("explains each score in a dry run, writes nothing, and leaves the work for the real run", async () => {
    const p = makePipeline();
    p.session([RULE]);
    const { lines } = await p.promote({ dryRun: true });
    expect(lines.join()).toContain("6: a standing instruction +6");
    expect(p.state()).toEqual([{}, {}]);
    expect((await p.promote()).counts.promoted).toBe(1);
  });

  it("changes nothing on a repeat, even after a rebuild of the indexes", async () => {
    const p = makePipeline();
    p.session([RULE]);
    p.session([RULE, "We chose Redis."]);
    await p.promote();
    const before = p.state();
    await p.promote();
    await p.indexes.refresh(undefined, { rebuild: true });
    expect((await p.promote()).counts["already known"]).toBe(1);
    expect(p.state()).toEqual(before);
  });

  it("makes no note of a command that failed, or of what was pasted or scripted", async () => {
    const p = makePipeline();
    p.session([
      failure("pip install x", "pip: command not found", "pip3 install x"),
      { speaker: "pasted", text: RULE },
    ]);
    claudeSession({ fields: { entrypoint: "sdk-cli" } })
      .user(RULE)
      .agent("Noted.")
      .save(p.home);
    await digest(p.home.settings, makeRun());
    expect((await p.promote()).counts).toMatchObject({ promoted: 0, "for review": 0 });
  });

  it("widens a rule to every project, or keeps it to one folder, where the person's words do", async () => {
    const p = makePipeline();
    p.home.write("shop/.git/HEAD", "ref: refs/heads/main\n");
    const cwd = dirname(p.home.write("shop/services/api/main.py", ""));
    const rules = ["Always run tests with pytest here.", "Never use emojis in any of my projects.", RULE];
    claudeSession({ cwd }).user(rules.join("\n\n")).agent("Noted.").save(p.home);
    await digest(p.home.settings, makeRun());
    await p.promote();
    const reach = p.promoted().map(({ text, scope, fields }) => [text.split("\n\n")[1], scope.project, fields.folder]);
    expect(reach.sort()).toEqual([
      [RULE, "shop", undefined],
      [`In \`services/api/\`: ${rules[0]}`, "shop", "services/api"],
      [rules[1], undefined, undefined],
    ]);
  });

  it("strengthens the note that exists, once, and keeps a hand edit", async () => {
    const p = makePipeline();
    p.session([RULE]);
    await p.promote();
    const [{ path, text }] = p.promoted();
    writeFileSync(path, text.replaceAll(RULE, `${RULE} Releases are exempt.`));
    p.session(["Please always squash the commits before you merge"]);
    expect((await p.promote()).counts).toMatchObject({ promoted: 0, strengthened: 1 });
    p.session(["Hello"]);
    await p.promote();
    expect(p.promoted()).toMatchObject([
      { fields: { sessions: "2" }, promotedFrom: ["claude-code-s1", "claude-code-s2"] },
    ]);
    expect(p.statements()).toEqual([`${RULE} Releases are exempt.`]);
  });

  it("promotes a fact that recurs, or a decision whose session proved useful", async () => {
    const p = makePipeline();
    p.session(["We chose Redis."]);
    p.session(["The kiln controller listens on port 7070."]);
    await p.promote();
    expect(p.statements()).toEqual([]);
    await p.journal("use", "claude-code-s1");
    await p.journal("feedback", "claude-code-s1", { value: "up" });
    await p.promote();
    expect(p.statements()).toEqual(["We chose Redis."]);
    p.session(["The kiln controller listens on port 7070."]);
    expect((await p.promote()).counts.promoted).toBe(1);
  });

  it("promotes nothing from heartbeats, or from what the agent said", async () => {
    const p = makePipeline();
    for (let hour = 0; hour < 10; hour++) {
      const heartbeat = `Read the task list if there is one. Do not repeat old tasks from earlier chats. If all is well, reply OK. It is ${hour}:00.`;
      p.session([
        heartbeat,
        "ls",
        { speaker: "agent", section: "outcome", text: "I always use tabs. Always use tabs." },
      ]);
    }
    expect((await p.promote()).counts).toMatchObject({ promoted: 0, "for review": 0 });
  });

  it.each(["deleted", "forgotten", "superseded"])("never brings back a note that was %s", async (how) => {
    const p = makePipeline();
    p.session([RULE]);
    await p.promote();
    const [{ path, key }] = p.promoted();
    if (how === "deleted") rmSync(path);
    if (how === "forgotten") await p.journal("forget", key);
    if (how === "superseded") p.note("new", { supersedes: key }, "Merge as you like.");
    p.session([RULE]);
    expect((await p.promote()).counts).toMatchObject({ promoted: 0, strengthened: 0, "declined before": 1 });
    expect(p.promoted()).toEqual([]);
  });

  it("does not promote a muted line, or repeat a note that a person wrote", async () => {
    const p = makePipeline();
    p.session([RULE, "Never deploy on Fridays."]);
    await p.journal("mute", "claude-code-s1", { lines: [fingerprint(`- User: ${RULE}`)] });
    const own = p.note("fridays", { project: "kiln" }, "Never deploy on a Friday.");
    const before = readFileSync(own, "utf8");
    await p.promote();
    expect(p.promoted()).toEqual([]);
    expect(readFileSync(own, "utf8")).toBe(before);
  });

  it("promotes raw events within their scope, less the session, and only for the scope asked", async () => {
    const p = makePipeline();
    const event = (name: string, user: string, text: string) =>
      p.note(name, { tier: "session", kind: "episode", created: "2026-03-01", scope: { user, session: name } }, text);
    event("a", "ana", "user: I prefer aisle seats.\nassistant: I prefer to book early.");
    event("b", "bo", "I prefer aisle seats.");
    await p.promote({ scope: { user: "ana" } });
    expect(p.promoted().map(({ scope }) => scope)).toEqual([{ user: "ana" }]);
    await p.promote();
    expect(
      p
        .promoted()
        .map(({ promotedFrom }) => promotedFrom)
        .sort(),
    ).toEqual([["memory/a.md"], ["memory/b.md"]]);
  });

  it("leaves skills and other collections alone", async () => {
    const p = makePipeline({ collections: { vault: { path: "~/vault" } } });
    for (const file of ["vault/a.md", ".claude/skills/x/SKILL.md"])
      p.home.write(file, `---\ntier: session\nkind: episode\n---\n${RULE}`);
    await p.promote();
    expect(p.promoted()).toEqual([]);
  });

  it("reads scribe's whole blocks, the last of each session", async () => {
    const p = makePipeline();
    const block = (session: string, turn: string, body: string, flag = "") =>
      `## Session 09:00\n\n<!-- session:${session} turn:${turn} transcript:/t/${session}.jsonl${flag} -->\n${body}\n<!-- /scribe turn:${turn} -->\n\n`;
    const decided = (thing: string) =>
      `**Asked:** Pick a queue\n\n**Decisions:**\n- Use ${thing} because it is already installed`;
    const blocks = [
      block("a", "1", decided("RabbitMQ")),
      block("b", "2", decided("Kafka")).replace(/<!-- \/scribe.*/, "- quoting <!-- /scribe turn:2 -->"),
      block("a", "3", `${decided("NATS")}\n\n**Found:**\n- Backups stall because the NAS sleeps\n- 3 files differ`),
      block("c", "4", decided("Pulsar"), " provisional:placeholder"),
    ];
    const file = join(p.indexes.settings.paths.digests, "ops/2026-03-01.md");
    p.home.write(file, `\uFEFF# 2026-03-01\n\n${blocks.join("")}`.replaceAll("\n", "\r\n"));
    await p.promote();
    expect(p.statements()).toEqual([
      "Backups stall because the NAS sleeps.",
      "Use NATS because it is already installed.",
    ]);
  });
});
