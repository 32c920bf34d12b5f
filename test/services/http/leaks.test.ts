import { InMemoryTransport } from "@modelcontextprotocol/server";
import fc from "fast-check";
import { expect, it } from "vitest";
import { z } from "zod";
import { callerFor } from "../../../access/authentication.js";
import { createToken } from "../../../access/tokens.js";
import { OPERATIONS } from "../../../mcp/operations.js";
import { SERVERS } from "../../../mcp/servers.js";
import { createServer } from "../../../mcp/tool.js";
import type { Operation } from "../../../memory/operation.js";
import { SCOPE_KEYS, type Scope } from "../../../notes/scope.js";
import { saveProposal } from "../../../promoters/promote/proposals.js";
import { ROUTES } from "../../../services/http/api.js";
import { appOf } from "../../../services/http/apps.js";
import { mockChat } from "../../support/mock-chat.js";
import { mcpClient } from "../../support/service.js";
import { makeMemory } from "../../support/verbs.js";

// Every route and tool is called with arguments that point at a note outside the token's scope. No reply may hold that
// note's word, id or path unless the request did, and nothing outside may change. Each is then aimed at the token's own note, and must
// succeed, which shows that the scope refused the first call, and not its arguments. New operations are covered as they come.

const chat = await mockChat({ json: { insights: [], procedures: [], paragraphs: [] } });
const part = fc.constantFrom(undefined, undefined, "a", "b");
const scopes = fc.record(Object.fromEntries(SCOPE_KEYS.map((key) => [key, part]))) as fc.Arbitrary<Scope>;
const OWNER_PARTS = ["tenant", "app", "user", "agent"] as const;

/** The rule of docs/access.md, said a second way. */
function maySee(token: Scope, note: Scope, isEvent: boolean) {
  const named = SCOPE_KEYS.filter((key) => token[key]);
  if (named.every((key) => note[key] === token[key])) return SCOPE_KEYS.some((key) => note[key]);
  if (OWNER_PARTS.some((key) => note[key] !== token[key]) || !named.some((key) => note[key] === token[key]))
    return false;
  const clashes = (key: keyof Scope) => token[key] && note[key] && note[key] !== token[key];
  return !clashes("project") && !(isEvent && clashes("session"));
}

const DAY = "2026-02-01";
const VALID = {
  declaration: { memory: [{ id: "it", query_before: "step", update_after: "step" }] },
  ctx: { said: "linter" },
  useModel: false,
  key: "0123456789abcdef",
  digest: {
    title: "Mine",
    source: "codex",
    sessionId: "mine",
    project: "a",
    created: `${DAY}T09:00:00Z`,
    ended: `${DAY}T09:00:00Z`,
    expires: "never",
    transcript: "/mine.jsonl",
    statements: [],
  },
};

/** What no token with a scope may do. */
const OWNER_ONLY = ["status", "modelUse", "reload", "renameProject", "mergeProjects"];

/** For an operation whose `id` is not a note's: makes a thing of the token's own, and returns the arguments for it. */
const OWN_THINGS: Record<string, (own: any) => Promise<object>> = {
  accept: proposal,
  reject: proposal,
  async unreject(own) {
    return own.call("reject", await proposal(own)).then(({ id }: any) => ({ id }));
  },
  sleepStatus: run,
  cancelSleep: run,
  async revert({ call, id }) {
    return { id: (await call("audit", { note: id, event: "write" })).entries[0].id };
  },
  async untidy({ call }) {
    await call("remember", { text: "A trifle.", importance: 0 });
    await call("tidy", { apply: true });
    return { id: (await call("audit", { event: "tidy" })).entries[0].id };
  },
  async settle({ call }) {
    await call("remember", { text: "The API listens on port 8080.", createdAt: DAY });
    await call("remember", { text: "The API now listens on port 9090." });
    return { id: (await call("conflicts")).conflicts[0].id };
  },
};

async function proposal({ id, path, scope, paths }: any) {
  const evidence = [{ note: id, path, quote: "Mine", day: DAY, mark: "" }];
  const draft = {
    id: `m-${id.slice(-6)}000000`,
    kind: "fact" as const,
    scope,
    statement: `Mine, after ${id}.`,
    evidence,
  };
  await saveProposal(paths, { ...draft, score: 1, reasons: [], sessions: [], fields: {} });
  return { id: draft.id };
}

async function run({ call }: any) {
  return { id: (await call("sleeps")).runs[0].id };
}

/** Arguments by the name of their field. A required field with another name gets the plainest value of its type. */
function argumentsFor({ input }: Operation, target: any, withScope: boolean) {
  const { id, path, word } = target;
  const known: Record<string, unknown> = {
    ...{
      id,
      note: id,
      path,
      file: path.replace(/.\.md$/, ".md"),
      pattern: "**",
      supersedes: withScope ? id : undefined,
    },
    ...{ query: `linter ${word.slice(0, -1)}`, entity: "linter", searches: [{ type: "lex", query: "linter" }] },
    ...{
      mode: "keyword",
      text: "Mine",
      items: [{ text: "Mine", subject: target.subject }],
      aliases: ["linter"],
      waitSeconds: 20,
    },
    ...VALID,
    ...(withScope ? target.scope : { file: path }),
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

interface Reply {
  text: string;
  isError: boolean;
}

const replyOf = async (response: Response): Promise<Reply> => ({ text: await response.text(), isError: !response.ok });

async function check(ceiling: Scope, others: Scope[]) {
  const { as, call, home, indexes, promote, distil } = makeMemory({ writer: { url: chat.url } });
  // Neighbours that differ from the ceiling in one part are the likeliest to leak.
  const near = SCOPE_KEYS.flatMap((key) =>
    ceiling[key]
      ? [
          { ...ceiling, [key]: "c" },
          { ...ceiling, [key]: undefined },
        ]
      : [],
  );
  const planned = [ceiling, {}, ...near, ...others].flatMap((scope) =>
    [true, false].map((isEvent) => ({ scope, isEvent })),
  );
  const words = planned.map(
    (_, nth) => `zq${String.fromCharCode(97 + (nth % 26), 97 + Math.floor(nth / 26)).repeat(3)}x`,
  );
  const items = planned.map(({ scope, isEvent }, nth) => ({
    ...{
      text: `From now on, always run the ${words[nth]} linter before committing. See [[linter]] and [[${words[nth]}]].`,
      ...scope,
    },
    ...{ kind: isEvent ? "episode" : "instruction", tags: [words[nth]], subject: `s${nth}`, source: words[nth] },
  }));
  const { memories } = await call("rememberMany", { items });
  const notes = planned.map((plan, nth) => ({ ...memories[nth], ...plan, word: words[nth] }));
  const hidden = notes.filter(({ scope, isEvent }) => !maySee(ceiling, scope, isEvent));
  for (const { word, scope } of hidden) await call("recall", { query: `${word}gap`, mode: "keyword", ...scope });

  const { token } = await createToken(home.settings.paths, { ...ceiling, access: "write", ratePerMinute: 0 });
  const bugs: unknown[] = [];
  const host = { indexes, key: "key", log: { info() {}, warn() {}, error: (error: unknown) => void bugs.push(error) } };
  const [api, semantic] = [appOf("memory", host), appOf("semantic", host)];
  const headers = { authorization: `Bearer ${token}`, host: "localhost" };
  const doors: { name: string; operation: Operation; ask(input: any): Promise<Reply> }[] = ROUTES.map(
    ({ method, path, operation }) => ({
      name: `${method} ${path}`,
      operation,
      async ask(input) {
        const hasBody = method === "post" || method === "patch";
        const url = `${path.replace("{id}", input.id)}?${hasBody ? "" : new URLSearchParams(input)}`;
        const body = hasBody ? JSON.stringify(input) : undefined;
        return replyOf(await api.request(url, { method: method.toUpperCase(), headers, body }));
      },
    }),
  );
  const post = async (input: object) =>
    replyOf(await semantic.request("/query", { method: "POST", headers, body: JSON.stringify(input) }));
  doors.push({ name: "post /query", operation: SERVERS.semantic.tools.query?.operation as Operation, ask: post });
  for (const tools of Object.values(SERVERS)) {
    const [client, server] = InMemoryTransport.createLinkedPair();
    await createServer(tools, { indexes, caller: await callerFor(home.settings, token) }, host.log.error).connect(
      server,
    );
    const { call: callTool } = await mcpClient(client);
    for (const [name, { operation }] of Object.entries(tools.tools))
      doors.push({ name: `${tools.name} ${name}`, operation, ask: (input) => callTool(name, input) });
  }

  const listed = JSON.parse(await (await api.request("/api/v1/memories?limit=500", { headers })).text());
  expect(listed.memories.map(({ id }: any) => id).sort()).toEqual(
    notes
      .filter((note) => !hidden.includes(note))
      .map(({ id }) => id)
      .sort(),
  );

  const callAsToken = as(await callerFor(home.settings, token));
  const isProjectToken = SCOPE_KEYS.every((key) => ceiling[key] === (key === "project" ? "a" : undefined));
  await callAsToken("sleep", { jobs: ["expire"], dryRun: true });

  async function knock(isPromoted: boolean) {
    // What is promoted from an event is long-term memory, which its owner's other sessions share.
    const secret = hidden.filter(({ scope }) => !isPromoted || !maySee(ceiling, scope, false));
    const marks = secret.flatMap(({ word, id, path }) => [word, id, path]);
    for (const [nth, { name, operation, ask }] of doors.entries()) {
      const withoutLeaks = async (input: object) => {
        const reply = await ask(input);
        const [asked, told] = [JSON.stringify(input), JSON.stringify(reply)];
        const leaked = marks.filter((mark) => told.includes(mark) && !asked.includes(mark));
        expect(leaked, `${name} ${asked} gave ${told}`).toEqual([]);
        return reply;
      };
      for (const withScope of [false, true]) {
        await withoutLeaks(argumentsFor(operation, secret[(nth + Number(withScope)) % secret.length], withScope));
      }
      if (!isPromoted) continue;
      const [operationName = ""] = Object.entries(OPERATIONS).find(([, one]) => one === operation) ?? [];
      const own = await callAsToken("remember", { text: `Linter note ${nth}.` });
      const thing = await OWN_THINGS[operationName]?.({
        ...own,
        scope: ceiling,
        paths: home.settings.paths,
        call: callAsToken,
      });
      const reply = await withoutLeaks({ ...argumentsFor(operation, { ...own, word: "note" }, false), ...thing });
      const isRefused = OWNER_ONLY.includes(operationName) || (operationName === "receiveDigest" && !isProjectToken);
      expect.soft(reply.isError, `${name}, on the token's own, gave ${reply.text}`).toBe(isRefused);
      if (isRefused) expect(reply.text).toMatch(/forbidden|^Only /);
    }
    for (const { id, sha, feedback } of secret)
      expect(await call("getMemory", { id })).toMatchObject({ sha, feedback, status: "active" });
  }
  // The token's own `sleep` runs jobs, so only the reads come before any have run.
  const all = doors.splice(0);
  doors.push(...all.filter(({ operation }) => operation.access === "read"));
  await knock(false);
  await promote({ now: new Date() });
  await distil({ now: new Date(Date.now() + 30 * 86_400_000) });
  doors.push(...all.filter(({ operation }) => operation.access === "write"));
  await knock(true);
  expect(bugs).toEqual([]);
}

it("tells a token of nothing outside its scope, on any route or tool, before or after the jobs", {
  timeout: 300_000,
}, async () => {
  const ceilings = scopes.filter((scope) => SCOPE_KEYS.some((key) => scope[key]));
  const examples: [Scope, Scope[]][] = [
    [{ user: "a", project: "a", session: "a" }, [{ user: "a", agent: "b" }]],
    [{ project: "a" }, [{ user: "a" }]],
  ];
  const property = fc.asyncProperty(ceilings, fc.array(scopes, { maxLength: 4 }), check);
  await fc.assert(property, { seed: 11, examples, numRuns: process.env.CI ? 12 : 1, endOnFailure: true });
});
