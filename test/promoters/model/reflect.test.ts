import { describe, expect, it } from "vitest";
import { groundingOf } from "../../../promoters/model/grounding.js";
import { CONTROLS } from "../../../promoters/model/question.js";
import { acceptCandidate, listReview } from "../../../promoters/promote/review.js";
import { mockChat } from "../../support/mock-chat.js";
import { makePipeline, OWNER } from "../../support/pipeline.js";

const RULE = "Always squash commits before merging.";
const NO_IDEAS = { insights: [], procedures: [] };

/** A model that agrees with every statement, except as `verdict` says. */
async function withModel(verdict: object = {}, ideas: object = NO_IDEAS, writer: object = {}) {
  const script = ({ input }: { input: string }) => {
    if (!input.startsWith("{")) return { json: ideas };
    const { statement } = JSON.parse(input);
    const control = CONTROLS.find((one) => one.statement === statement);
    return { json: { lasts: true, statement, sameAs: 0, ...(control ?? verdict) } };
  };
  const chat = await mockChat(script);
  return { chat, script, p: makePipeline({ writer: { url: chat.url, timeoutSeconds: 20, ...writer } }) };
}

describe("with a model", () => {
  it("resolves what a statement points at", async () => {
    const { p } = await withModel({ statement: "I prefer the celadon glaze for mugs." });
    p.session(["Compare tenmoku with the celadon glaze.", "I prefer the second one for mugs."]);
    await p.promote();
    expect(p.statements()).toEqual(["I prefer the celadon glaze for mugs."]);
  });

  it.each([
    "We chose Redis 7.",
    "We chose Redis and Valkey.",
    "We chose Redis in /srv/cache.",
    "We chose Redis and memcached.",
    "We never chose Redis.",
    "Usage limit reached",
  ])("leaves the rules' result standing when it writes: %s", async (statement) => {
    const { p } = await withModel({ statement });
    p.session(["We chose Redis.", RULE]);
    await p.promote();
    expect(p.statements()).toEqual([RULE]);
    expect((await listReview(p.indexes)).map((draft) => draft.statement)).toEqual(["We chose Redis."]);
  });

  it("holds back for review what it judges will not last, and is asked once", async () => {
    const { p, chat } = await withModel({ lasts: false });
    p.session([RULE]);
    await p.promote();
    p.session([RULE]);
    await p.promote();
    expect(p.statements()).toEqual([]);
    expect(await listReview(p.indexes)).toHaveLength(1);
    expect(chat.questions).toHaveLength(CONTROLS.length + 1);
  });

  it.each([true, false])("sets aside a model that says %s to everything", async (lasts) => {
    const { p, chat } = await withModel();
    chat.reply(({ input }) => ({ json: { lasts, statement: JSON.parse(input).statement, sameAs: 0 } }));
    p.session(["We chose Redis.", RULE]);
    expect((await p.promote()).lines.join()).toContain("model set aside");
    expect(p.statements()).toEqual([RULE]);
  });

  it("merges a paraphrase, and never an opposite", async () => {
    const { p } = await withModel({ sameAs: 1 });
    p.session([RULE]);
    p.session(["Always flatten a branch into one commit."]);
    await p.promote();
    expect(p.promoted()).toMatchObject([{ fields: { sessions: "2" } }]);
    p.session(["Never squash commits before merging."]);
    await p.promote();
    expect(p.promoted()).toHaveLength(2);
  });

  it.each(["hang", "rate-limit", { text: "Usage limit reached" }] as const)(
    "is only delayed by %j",
    async (outage) => {
      const { p, chat, script } = await withModel({}, NO_IDEAS, { timeoutSeconds: outage === "hang" ? 1 : 20 });
      chat.reply(outage);
      p.session(["We chose Redis.", RULE]);
      expect((await p.promote()).problems.join()).toContain("waits for the next run");
      expect(p.statements()).toEqual([RULE]);
      chat.reply(script);
      expect((await p.promote()).problems).toEqual([]);
      expect(p.statements()).toEqual([RULE, "We chose Redis."]);
    },
    30_000,
  );

  it("stops at the run's tokens, goes on next time, and spends none in a dry run", async () => {
    const { p, chat } = await withModel({}, NO_IDEAS, { maxTokensPerRun: 1600 });
    p.session(["Redis", "NATS", "Caddy", "Helix", "Zola", "Deno"].map((name) => `We chose ${name}.`));
    await p.promote({ dryRun: true });
    expect(chat.questions).toEqual([]);
    const { counts } = await p.promote();
    expect(counts["model tokens"]).toBeLessThanOrEqual(1600);
    expect(counts.promoted).toBeLessThan(6);
    expect((await p.promote()).counts.promoted).toBeGreaterThan(0);
  });

  it("writes a procedure that its notes bear out, queues a looser insight, and drops an invention", async () => {
    const ideas = {
      procedures: [{ condition: "When backups stall", action: "wake the NAS with `etherwake`", notes: [2, 3] }],
      insights: [
        { statement: "The sleeping NAS makes backups fragile at night.", notes: [1, 3] },
        { statement: "Backups stall on the Synology NAS at 02:00.", notes: [1, 3] },
      ],
    };
    const { p, chat } = await withModel({}, ideas);
    const texts = [
      "Backups stall at night.",
      "Wake the NAS with `etherwake`.",
      "The NAS sleeps at night. DB_PASSWORD=hunter2hunter2",
    ];
    for (const [place, text] of texts.entries()) p.note(`n${place}`, { created: `2026-01-0${place + 1}` }, text);
    await p.promote();
    expect(chat.questions.at(-1)?.input).not.toContain("hunter2");
    expect(p.promoted()).toMatchObject([
      { kind: "procedure", fields: { condition: "backups stall", action: "wake the NAS with `etherwake`" } },
    ]);
    const [insight, ...others] = await listReview(p.indexes);
    expect(others).toEqual([]);
    await acceptCandidate(p.indexes, insight.id, OWNER);
    await p.promote();
    expect(
      p
        .promoted()
        .map(({ kind }) => kind)
        .sort(),
    ).toEqual(["insight", "procedure"]);
    expect(
      p
        .promoted()
        .map(({ text }) => text)
        .join(),
    ).not.toContain("hunter2");
    expect(chat.questions).toHaveLength(CONTROLS.length + 1);
  });

  it("tells invented names, numbers, flags and paths from ordinary words", () => {
    const { invented, unfamiliar } = groundingOf(
      "Restart nginx on Atlas twice with --force in /etc/web, port 81.",
      "nginx uses port 80",
    );
    expect(invented).toEqual(expect.arrayContaining(["Atlas", "twice", "--force", "/etc/web", "81"]));
    expect(unfamiliar).toContain("Restart");
  });
});
