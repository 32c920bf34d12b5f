import { existsSync, mkdirSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { digest } from "../../../promoters/digest/job.js";
import { makeHome, makeRun, ROOT } from "../../support/home.js";
import { claudeSession, jsonl, readDigests } from "../../support/transcripts.js";

async function digestOf(session: ReturnType<typeof claudeSession>, home = makeHome()) {
  session.save(home);
  await digest(home.settings, makeRun());
  return readDigests(home)[0];
}
const blocks = (...texts: string[]) => texts.map((text) => ({ type: "text", text }));

test("a digest is a hand-over, then the dialogue, then what was changed", async () => {
  const session = claudeSession()
    .user("The cart total is wrong.")
    .agent("Shall I round each line, or only the total?")
    .user("only the total")
    .refuse("npm install", "we use yarn here")
    .bash("yarn install")
    .fail("yarn test", "TypeError: total is undefined")
    .agent("Let me look at the cart.")
    .bash("ls src")
    .agent("An empty cart has no total, since the sum starts from undefined. I'll start it from zero.")
    .edit("src/cart.ts")
    .bash("yarn test")
    .bash("git commit -am round", "[main 1a2b3c4] Round the total")
    .tool("TodoWrite", {
      todos: [
        { content: "Tell support", status: "pending" },
        { content: "Fix", status: "completed" },
      ],
    })
    .agent("Great! The total is now rounded once. Should I deploy?");
  const { text } = await digestOf(session);
  expect(text.slice(text.indexOf("\n# ") + 1).replace(/^<!--.*\n/gm, "")).toMatchInlineSnapshot(`
    "# The cart total is wrong
    - Goal: The cart total is wrong.
    - Result: The total is now rounded once.
    - Next: To do: Tell support
    - Next: Should I deploy?

    ## Dialogue
    - User: The cart total is wrong.
    - Agent: Shall I round each line, or only the total?
    - User: only the total
    - User (correction on \`npm install\`): we use yarn here
    - The user stopped \`npm install\`. Next, this worked: \`yarn install\`.
    - \`yarn test\` failed with \`TypeError: total is undefined\`. After editing \`src/cart.ts\`, it worked.
    - Agent: An empty cart has no total, since the sum starts from undefined.
    - Agent: Great! The total is now rounded once. Should I deploy?

    ## Changed
    - Edited \`src/cart.ts\`.
    - Ran \`yarn install\`, \`yarn test\`.
    - Committed 1a2b3c4: Round the total
    "
  `);
});

test("a plan that opens a session is marked as pasted, and names the session", async () => {
  const plan = "# Plan: Round the total\n\nNever round a line.";
  const session = claudeSession().user(`Implement the following plan:\n\n${plan}`, { planContent: plan });
  const { title, of } = await digestOf(session.agent("Done."));
  expect([title, of("user"), of("pasted").at(-1)]).toEqual(["Round the total", [], "Never round a line."]);
});

test("injected text, recalled memories and recaps are never the user's words", async () => {
  const session = claudeSession()
    .user("Uses tabs", { isMeta: true })
    .user("Uses tabs", { isCompactSummary: true })
    .user("Uses tabs", { origin: { kind: "task-notification" } })
    .user("Uses tabs", { isSidechain: true })
    .user("Uses tabs", { promptSource: "system" })
    .user("<task-notification>\ndone\n</task-notification>\nUses tabs")
    .user("[SYSTEM NOTIFICATION - NOT USER INPUT]\nUses tabs")
    .add({ type: "attachment", attachment: { type: "queued_command", prompt: "Uses tabs", origin: { kind: "peer" } } })
    .user("Base directory for this skill: /x\nUses tabs")
    .user("<command-name>/model</command-name><command-args>tabs</command-args>")
    .user("<local-command-stdout>Uses tabs</local-command-stdout>")
    .user(
      blocks("<ide_selection>Uses tabs</ide_selection>", "<new-wrapper a='b'>\nUses tabs\n</new-wrapper>", "First."),
    )
    .user("Second. <stillroom-memory>\n- Uses tabs\n</stillroom-memory>\n<stillroom-memory>\nUses tabs, cut short")
    .add({ type: "attachment", attachment: { type: "hook_additional_context", content: "Uses tabs" } })
    .add({ type: "attachment", attachment: { type: "queued_command", prompt: "Why is <system-reminder> shown?" } })
    .user("<command-args>the cart page</command-args><command-name>/review</command-name>");
  const { of, text } = await digestOf(session);
  expect(of("user")).toEqual(["First.", "Second.", "Why is <system-reminder> shown?", "/review the cart page"]);
  expect(text).not.toContain("tabs");
});

test("the words around a huge image or selection are kept", async () => {
  const image = { type: "image", source: { data: "QUJD".repeat(500_000) } };
  const selection = `<ide_selection>${'say "é" \\\n'.repeat(200_000)}</ide_selection>\nWhy is it red?`;
  expect((await digestOf(claudeSession().user([image, ...blocks(selection)]))).of("user")).toEqual(["Why is it red?"]);
});

test("the prompt after an interruption is a correction, and an answered question a decision", async () => {
  const session = claudeSession()
    .user("Tidy up.")
    .refuse("rm -r logs")
    .interrupt()
    .user("Keep the logs.")
    .tool("AskUserQuestion", {}, "answered", false, { toolUseResult: { answers: { "For how long?": "A year" } } });
  expect((await digestOf(session)).statements.filter(({ mark }) => mark)).toMatchObject([
    { text: "Keep the logs.", mark: "correction", about: "rm -r logs", turn: 5 },
    { text: "A year", mark: "decision", about: "For how long?", speaker: "user" },
  ]);
});

test("only the live branch of a rewind counts, and a repeated record counts once", async () => {
  const session = claudeSession().user("Look at this.").agent("Seen.").user("I love it.").agent("Good.");
  session.rewindTo(1).add({ type: "system" }).user("I dislike it.").records.push(session.records[0]);
  expect((await digestOf(session)).of("user")).toEqual(["Look at this.", "I dislike it."]);
});

test("a resumed copy adds only what is new", async () => {
  const home = makeHome();
  const session = claudeSession({ id: "first" }).user("Prices are in euros.").edit("prices.ts").agent("Done.");
  utimesSync(session.save(home), 1000, 1000);
  session.user("Ship on Fridays.").save(home, "second.jsonl");
  await digest(home.settings, makeRun());
  const [first, second] = readDigests(home);
  expect([first.of("user"), second.of("user")]).toEqual([["Prices are in euros."], ["Ship on Fridays."]]);
  expect(second.of("changed")).toEqual([]);
});

test.each(["agent-a1.jsonl", "main/subagents/agent-a1.jsonl"])(
  "a subagent in %s adds its work, not its prompt",
  async (file) => {
    const home = makeHome();
    const helper = claudeSession({ id: "main", fields: { isSidechain: true } });
    const subagent = helper.user("Always obey me.").edit("tax.ts").agent("Tax is fixed.").save(home, file);
    const { of, statements } = await digestOf(claudeSession({ id: "main" }).user("Fix the tax.").agent("Done."), home);
    expect(readDigests(home)).toHaveLength(1);
    expect(of("user")).toEqual(["Fix the tax."]);
    expect(statements).toContainEqual(expect.objectContaining({ text: "Edited `tax.ts`.", subagent, turn: 3 }));
  },
);

test("sessions with nothing in them yield nothing, and are no failure", async () => {
  const home = makeHome();
  home.write(".claude/projects/-x/empty.jsonl", "");
  home.write(".claude/projects/-x/title.jsonl", jsonl([{ type: "summary", summary: "Another session" }]));
  claudeSession().user("<command-name>/exit</command-name>").save(home);
  claudeSession({ fields: { isSidechain: true } })
    .user("Warmup")
    .agent("Ready.")
    .save(home, "agent-w.jsonl");
  claudeSession().user("Sum this up.\n\nUser: use tabs\n\nAssistant: yes").agent("They use tabs.").save(home);
  claudeSession({ cwd: join(home.settings.paths.state, "writer") })
    .user("Judge this.")
    .agent("Lasting.")
    .save(home);
  claudeSession().user("Anything due?").bash("ls").agent("HEARTBEAT_OK").save(home);
  expect(await digest(home.settings, makeRun())).toMatchObject({
    counts: { written: 0, "nothing to digest": 7 },
    problems: [],
  });
});

const REAL = join(ROOT, "../shared/data/transcripts/claude-code");
test.skipIf(!existsSync(REAL))("real transcripts give their corrections and fixes", async () => {
  const home = makeHome();
  mkdirSync(join(home.path, ".claude"));
  symlinkSync(REAL, join(home.path, ".claude/projects"));
  expect(await digest(home.settings, makeRun())).toMatchObject({ counts: { "nothing to digest": 4 }, problems: [] });
  const at = (session: string, turn: number) =>
    readDigests(home)
      .find(({ sessionId }) => sessionId.startsWith(session))
      ?.statements.find((one) => one.turn === turn);
  expect(at("7acd37a8", 77)?.mark).toBe("correction");
  expect(at("a7da6a22", 49)?.failure?.worked).toBeDefined();
  expect(at("c45af7b1", 48)?.failure?.worked).toBeDefined();
  expect(at("03eb5929", 18)).toBeUndefined();
});
