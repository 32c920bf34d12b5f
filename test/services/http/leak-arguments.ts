// What leaks.test.ts sends to each operation, so as to aim it at one note or at one caller's things.
import { z } from "zod";
import { EVENTS } from "../../../memory/moments/served.js";
import type { Operation } from "../../../memory/operation.js";
import type { Scope } from "../../../notes/scope.js";
import { saveProposal } from "../../../promoters/promote/proposals.js";

export const DAY = "2026-02-01";

export const DIGEST = {
  title: "Mine",
  source: "codex",
  sessionId: "mine",
  project: "a",
  created: `${DAY}T09:00:00Z`,
  ended: `${DAY}T09:00:00Z`,
  expires: "never",
  transcript: "/mine.jsonl",
  statements: [{ section: "dialogue", speaker: "user", text: "Which linter is it?", turn: 1, day: DAY }],
};

export const DECLARED = {
  declaration: { memory: [{ id: "it", query_before: "step", update_after: "step" }] },
  step: "step",
  ctx: { said: "linter" },
  useModel: false,
};

/** Values that are the same whatever the target. */
const FIXED = {
  ...DECLARED,
  key: "0123456789abcdef",
  digest: DIGEST,
  pattern: "**",
  entity: "linter",
  searches: [{ type: "lex", query: "linter" }],
  mode: "keyword",
  text: "Mine",
  aliases: ["linter"],
  waitSeconds: 20,
};

/** Arguments by the name of their field. A required field with another name gets the plainest value of its type. */
export function argumentsFor({ input }: Operation, target: any, withScope: boolean) {
  const { id, path, word, subject, scope } = target;
  const known: Record<string, unknown> = {
    ...FIXED,
    id,
    note: id,
    path,
    query: `linter ${word.slice(0, -1)}`,
    items: [{ text: "Mine", subject }],
    // With the scope goes a file name that is one letter short, to which an error may suggest the right one.
    ...(withScope ? { ...scope, supersedes: id, file: path.replace(/.\.md$/, ".md") } : { file: path }),
  };
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
  // An operation that has both takes one at a time.
  if ("entity" in properties) known[withScope ? "query" : "entity"] = undefined;
  const plain = ({ enum: choices, type }: any, name: string) =>
    choices?.[0] ?? { array: [], object: {}, integer: 1 }[type as string] ?? name;
  const fields = Object.entries(properties).map(([name, schema]) => [
    name,
    known[name] ?? (required.includes(name) ? plain(schema, name) : undefined),
  ]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

/** Whole requests, for operations of which `argumentsFor` reaches only a part. */
export function moreRequests(stranger: Scope, digestKey: string): Record<string, object[]> {
  const happening = { prompt: "Which linter do I run before committing?", command: "git commit", error: "linter" };
  return {
    moment: EVENTS.map((event) => ({ event, ...happening })),
    recalled: [{ limit: 100, counts: true }],
    log: [{ when: `since ${DAY}` }, { open: true }],
    findProject: [{ name: stranger.project.toUpperCase() }],
    nameProject: [{ name: "mine", key: digestKey }],
    receiveDigest: [{ digest: { ...DIGEST, sessionId: "theirs" }, machine: "mine" }],
    dialogue: [{ id: "codex-theirs" }],
    before: [{ ...DECLARED, ...stranger }],
    runs: [{ limit: 100 }],
    "stillroom-metadata count_by": [{ field: "source" }],
    procedures: [{}],
    insights: [{}],
    entities: [{}],
    searchArchived: [{ query: "deleted" }],
  };
}

/** For an operation whose `id` is not a note's: has a caller make such a thing, and returns its id. */
export const THINGS: Record<string, (maker: any) => Promise<string>> = {
  accept: proposal,
  reject: proposal,
  async unreject(maker) {
    return (await maker.call("reject", { id: await proposal(maker) })).id;
  },
  sleepStatus: run,
  cancelSleep: run,
  async revert({ call, id }) {
    return (await call("audit", { note: id, event: "write" })).entries[0].id;
  },
  async untidy({ call }) {
    await call("remember", { text: "A trifle.", importance: 0 });
    await call("tidy", { apply: true });
    return (await call("audit", { event: "tidy" })).entries[0].id;
  },
  async settle({ call }) {
    await call("remember", { text: "The API listens on port 8080.", createdAt: DAY });
    await call("remember", { text: "The API now listens on port 9090." });
    return (await call("conflicts")).conflicts[0].id;
  },
};

async function proposal({ id, path, scope, paths }: any) {
  const draft = {
    id: `m-${id.slice(-6)}000000`,
    kind: "fact" as const,
    scope,
    statement: `Mine, after ${id}.`,
    evidence: [{ note: id, path, quote: "Mine", day: DAY, mark: "" }],
  };
  await saveProposal(paths, { ...draft, score: 1, reasons: [], sessions: [], fields: {} });
  return draft.id;
}

async function run({ call }: any) {
  return (await call("sleep", { jobs: ["expire"], dryRun: true, waitSeconds: 20 })).id;
}
