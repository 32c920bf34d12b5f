import fc from "fast-check";
import { expect, it } from "vitest";
import { reindex } from "../../memory/derived.js";
import { runJobs } from "../../schedules/runner.js";
import { makeMemory } from "../support/verbs.js";

// Each memory says two things: a port, which another memory may dispute, and a remark. Every version of either has a
// token of its own. The reference knows which tokens should be in recall, and every surface must agree with it.

interface Reference {
  id: string;
  service: string;
  subject?: string;
  /** Less those that a settlement has gone against. */
  ports: string[];
  remark: string;
  pinned: boolean;
  forgotten: boolean;
  superseded: boolean;
}

const VERBS = ["remember", "correct", "pin", "forget", "revive", "settle", "unsettle", "jobs", "rebuild"] as const;
const step = fc.record({
  verb: fc.constantFrom(...VERBS, "remember", "settle", "jobs"),
  pick: fc.nat(11),
  flag: fc.boolean(),
});
const SCOPE = { project: "kiln" };

const isLive = ({ forgotten, superseded }: Reference) => !forgotten && !superseded;
const textOf = ({ service, ports, remark }: Pick<Reference, "service" | "ports" | "remark">) =>
  [...ports.map((port) => `The ${service} port is ${port}.`), `Ask about ${remark}.`].join(" ");

function makeWorld() {
  const { call, indexes } = makeMemory();
  const notes: Reference[] = [];
  const tokens: string[] = [];
  const settled: { run: string; note: Reference; port: string }[] = [];
  const mint = (token: string) => tokens[tokens.push(token) - 1];
  const newPort = () => mint(String(7001 + tokens.length));
  const newRemark = () => mint(`zq${[...String(tokens.length)].map((digit) => "bcdfghjklm"[+digit]).join("")}x`);
  let days = 0;

  async function take({ verb, pick, flag }: { verb: (typeof VERBS)[number]; pick: number; flag: boolean }) {
    const among = verb === "revive" ? notes.filter(({ forgotten }) => forgotten) : notes.filter(isLive);
    const note = among[pick % among.length];
    if (verb === "remember") {
      const said = { service: ["mailer", "printer"][pick % 2], ports: [newPort()], remark: newRemark() };
      const subject = pick % 3 === 0 ? said.service : undefined;
      const { id } = await call("remember", { text: textOf(said), subject, ...SCOPE });
      for (const older of notes) if (subject && older.subject === subject && isLive(older)) older.superseded = true;
      notes.push({ id, subject, ...said, pinned: false, forgotten: false, superseded: false });
    } else if (verb === "jobs") {
      days += 20;
      const now = new Date(Date.now() + days * 86_400_000);
      const reports = await runJobs(indexes, ["promote", "distil", "expire"], { now });
      expect(reports.flatMap(({ error, problems }) => error ?? problems)).toEqual([]);
    } else if (verb === "rebuild") {
      expect((await reindex(indexes, { rebuild: true })).mended).toEqual([]);
    } else if (verb === "settle") {
      const { conflicts } = await call("conflicts");
      const conflict = conflicts[pick % conflicts.length];
      if (!conflict) return;
      const { run } = await call("settle", { id: conflict.id, keep: flag ? "newer" : "older" });
      const lost = conflict[flag ? "older" : "newer"];
      const loser = notes.find(({ id }) => id === lost.note) ?? expect.unreachable();
      const port = /\d+/.exec(lost.text)?.[0] ?? "";
      settled.push({ run, note: loser, port });
      loser.ports = loser.ports.filter((other) => other !== port);
    } else if (verb === "unsettle") {
      const last = settled.pop();
      if (!last) return;
      await call("revert", { run: last.run });
      last.note.ports.push(last.port);
    } else if (note && verb === "correct") {
      Object.assign(note, { remark: newRemark() }, flag && { ports: [newPort()] });
      await call("update", { id: note.id, text: textOf(note) });
    } else if (note && verb === "pin") {
      note.pinned = !note.pinned;
      await call("update", { id: note.id, pinned: note.pinned });
    } else if (note) {
      note.forgotten = verb === "forget";
      await call(verb, { id: note.id });
    }
  }

  async function check() {
    const live = notes.filter(isLive);
    const tokensOf = (some: Reference[]) => some.flatMap(({ ports, remark }) => [...ports, remark]).sort();
    const tokensIn = (text: string) => tokens.filter((token) => new RegExp(`(?<![-\\w])${token}\\b`).test(text)).sort();
    const { memories } = await call("listMemories", { tiers: ["working"] });
    expect(Object.fromEntries(memories.map(({ id, text, pinned }: any) => [id, [tokensIn(text), pinned]]))).toEqual(
      Object.fromEntries(live.map((note) => [note.id, [tokensOf([note]), note.pinned]])),
    );
    const asked = { query: `ask port ${tokens.join(" ")}`, mode: "keyword", ...SCOPE };
    const recalled = async (tier: string) => {
      const { hits } = await call("recall", { ...asked, tiers: [tier], limit: 100 });
      return tokensIn(hits.map(({ text }: any) => text.replace(/\]\(.*?\)/g, "")).join("\n"));
    };
    expect(await recalled("working")).toEqual(tokensOf(live));
    // A page may lag behind its notes, but never says what they no longer do.
    expect(tokensOf(live)).toEqual(expect.arrayContaining(await recalled("distilled")));
    const withoutCitations = async (input: object) => (await call("context", input)).text.replace(/\[.*?\]/g, "");
    for (const input of [SCOPE, asked]) {
      const told = tokensIn(await withoutCitations(input));
      expect(told).toEqual(expect.arrayContaining(tokensOf(live.filter(({ pinned }) => pinned))));
      expect(tokensOf(live)).toEqual(expect.arrayContaining(told));
    }
  }
  return { take, check };
}

it("search, context and list agree with a simple reference after any run of verbs, jobs and rebuilds", {
  timeout: 600_000,
}, async () => {
  const property = fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 30 }), async (steps) => {
    const world = makeWorld();
    for (const pick of [1, 2, 5]) await world.take({ verb: "remember", pick, flag: false });
    for (const one of steps) {
      await world.take(one);
      await world.check();
    }
  });
  await fc.assert(property, { seed: 15, numRuns: Number(process.env.MODEL_RUNS ?? 4), endOnFailure: true });
});
