import { rmSync } from "node:fs";
import { InMemoryTransport } from "@modelcontextprotocol/server";
import fc from "fast-check";
import { expect, it } from "vitest";
import { callerFor } from "../../../access/authentication.js";
import { OWNER } from "../../../access/caller.js";
import { createToken } from "../../../access/tokens.js";
import { archive } from "../../../archive/job.js";
import { OPERATIONS } from "../../../mcp/operations.js";
import { SERVERS } from "../../../mcp/servers.js";
import { createServer } from "../../../mcp/tool.js";
import { type Operation, perform } from "../../../memory/operation.js";
import { SCOPE_KEYS, type Scope } from "../../../notes/scope.js";
import { ROUTES } from "../../../services/http/api.js";
import { appOf } from "../../../services/http/apps.js";
import { makeRun } from "../../support/home.js";
import { mockChat } from "../../support/mock-chat.js";
import { mcpClient } from "../../support/service.js";
import { makeMemory } from "../../support/verbs.js";
import { argumentsFor, DECLARED, DIGEST, moreRequests, THINGS } from "./leak-arguments.js";

// Every route and tool is aimed at what lies outside a token's scope. No reply may hold a secret word, id or path
// unless the request did, and nothing outside may change. Two controls keep that from passing for the wrong reason:
// - Aimed at the token's own note, each call must succeed. So the scope refused the first call, not its arguments.
// - Sent by the owner, some request to each read must give a secret away. So there was something to leak.
// A new operation is called by its schema, and fails the test until both controls hold for it.

/** What no token with a scope may do. */
const OWNER_ONLY = ["status", "modelUse", "reload", "renameProject", "mergeProjects"];
/** Reads that tell even the owner nothing but numbers, or their own input. confinement.test.ts compares the numbers. */
const NAMES_NOTHING = [
  "graphSize",
  "overview",
  "declare",
  "fill",
  "status",
  "modelUse",
  "whoami",
  "stillroom-semantic status",
];

const chat = await mockChat({ json: { insights: [], procedures: [], paragraphs: [] } });
const part = fc.constantFrom(undefined, undefined, "a", "b");
const scopes = fc.record(Object.fromEntries(SCOPE_KEYS.map((key) => [key, part]))) as fc.Arbitrary<Scope>;
const OWNER_PARTS = ["tenant", "app", "user", "agent"] as const;

type Memory = ReturnType<typeof makeMemory>;

interface Door {
  name: string;
  operation: Operation;
  /** A tool that is no operation of the API goes by its own name. */
  operationName: string;
  ask(input: any): Promise<{ text: string; isError: boolean }>;
}

/** The rule of docs/access.md, said a second way. */
function maySee(token: Scope, note: Scope, isEvent: boolean) {
  const named = SCOPE_KEYS.filter((key) => token[key]);
  if (named.every((key) => note[key] === token[key])) return SCOPE_KEYS.some((key) => note[key]);
  if (OWNER_PARTS.some((key) => note[key] !== token[key]) || !named.some((key) => note[key] === token[key]))
    return false;
  const clashes = (key: keyof Scope) => token[key] && note[key] && note[key] !== token[key];
  return !clashes("project") && !(isEvent && clashes("session"));
}

/** An event and a rule in each scope, each with a word of its own. */
async function plantNotes({ call }: Memory, ceiling: Scope, others: Scope[]) {
  // Neighbours that differ from the ceiling in one part are the likeliest to leak.
  const near = SCOPE_KEYS.filter((key) => ceiling[key]).flatMap((key) =>
    ["c", undefined].map((value) => ({ ...ceiling, [key]: value })),
  );
  const planned = [ceiling, {}, ...near, ...others]
    .flatMap((scope) => [true, false].map((isEvent) => ({ scope, isEvent })))
    .map((plan, nth) => ({
      ...plan,
      word: `zq${String.fromCharCode(97 + (nth % 26), 97 + Math.floor(nth / 26)).repeat(3)}x`,
    }));
  const items = planned.map(({ scope, isEvent, word }, nth) => ({
    text: `From now on, always run the ${word} linter before committing. See [[linter]] and [[${word}]].`,
    kind: isEvent ? "episode" : "instruction",
    tags: [word],
    subject: `s${nth}`,
    source: word,
    ...scope,
  }));
  const { memories } = await call("rememberMany", { items });
  return planned.map((plan, nth) => ({ ...memories[nth], ...plan }));
}

/** One of everything that is not a plain note, made by someone who has no part of the ceiling in common. */
async function plantStranger({ as, call, home, indexes, journal }: Memory, ceiling: Scope) {
  const [project, digestKey] = ["zqstrangerx", "fedcba9876543210"];
  const scope = { ...Object.fromEntries(SCOPE_KEYS.flatMap((key) => (ceiling[key] ? [[key, "c"]] : []))), project };
  const stranger = as({ scope, seesUnscoped: false });
  const things: Record<string, string> = {};
  for (const [name, make] of Object.entries(THINGS)) {
    const note = await stranger("remember", { text: `A stranger's note for ${name}.` });
    things[name] = await make({ ...note, scope, paths: home.settings.paths, call: stranger });
  }
  for (const kind of ["procedure", "insight"]) await stranger("remember", { kind, text: `A stranger's ${kind}.` });
  await stranger("relate", { from: `${project}-api`, to: `${project}-apis` });
  const [run, declared] = ["zqrunx", "zqdeclaredx"];
  await stranger("after", { ...DECLARED, run: "one", ctx: { said: `The linter is ${declared}.` } });
  const deleted = await stranger("remember", { text: "This was deleted." });
  await journal("outdate", deleted.id, { scope, run, by: "newer" });
  await journal("reflect", undefined, { scope, run });
  await archive(home.settings, makeRun());
  rmSync(deleted.path);
  await archive(home.settings, makeRun());
  const statements = [{ ...DIGEST.statements[0], text: `What is left to do in ${project}?` }];
  const digest = { ...DIGEST, statements, title: project, sessionId: "theirs", project, projectKey: digestKey };
  const { id } = await call("receiveDigest", { digest, machine: "theirs" });
  await indexes.refresh();
  const marks = [project, run, declared, deleted.id, ...Object.values(things)];
  return { things, digestId: id, marks, requests: moreRequests(scope, digestKey) };
}

/** Every route and tool, as a holder of the token reaches it. */
async function doorsFor({ home, indexes }: Memory, token: string, onBug: (error: unknown) => void) {
  const host = { indexes, key: "key", log: { info() {}, warn() {}, error: onBug } };
  const [api, semantic] = [appOf("memory", host), appOf("semantic", host)];
  const headers = { authorization: `Bearer ${token}`, host: "localhost" };
  const doors: Door[] = [];
  const add = (name: string, operation: Operation, ask: Door["ask"]) => {
    const [operationName = name] = Object.entries(OPERATIONS).find(([, one]) => one === operation) ?? [];
    doors.push({ name, operation, operationName, ask });
  };
  const overHttp = (app: typeof api, method: string, path: string) => async (input: any) => {
    const hasBody = method === "post" || method === "patch";
    const url = `${path.replace("{id}", input.id)}?${hasBody ? "" : new URLSearchParams(input)}`;
    const body = hasBody ? JSON.stringify(input) : undefined;
    const response = await app.request(url, { method: method.toUpperCase(), headers, body });
    return { text: await response.text(), isError: !response.ok };
  };
  for (const { method, path, operation } of ROUTES) add(`${method} ${path}`, operation, overHttp(api, method, path));
  add("post /query", SERVERS.semantic.tools.query.operation, overHttp(semantic, "post", "/query"));
  for (const tools of Object.values(SERVERS)) {
    const [client, server] = InMemoryTransport.createLinkedPair();
    await createServer(tools, { indexes, caller: await callerFor(home.settings, token) }, onBug).connect(server);
    const { call } = await mcpClient(client);
    for (const [name, { operation }] of Object.entries(tools.tools))
      add(`${tools.name} ${name}`, operation, (input) => call(name, input));
  }
  return doors;
}

async function check(ceiling: Scope, others: Scope[]) {
  const memory = makeMemory({ writer: { url: chat.url } });
  const { as, call, home, indexes, promote, distil } = memory;
  const notes = await plantNotes(memory, ceiling, others);
  const hidden = notes.filter(({ scope, isEvent }) => !maySee(ceiling, scope, isEvent));
  for (const { word, scope } of hidden) {
    await call("recall", { query: `${word}gap`, mode: "keyword", ...scope });
    await call("moment", { event: "session-start", sessionId: word, ...scope });
  }
  const stranger = await plantStranger(memory, ceiling);
  const digestBefore = await call("getMemory", { id: stranger.digestId });

  const { token } = await createToken(home.settings.paths, { ...ceiling, access: "write", ratePerMinute: 0 });
  const callAsToken = as(await callerFor(home.settings, token));
  const bugs: unknown[] = [];
  const doors = await doorsFor(memory, token, (error) => bugs.push(error));
  const ids = (some: any[]) => some.map(({ id }) => id).sort();
  const listed = await callAsToken("listMemories", { limit: 500 });
  expect(ids(listed.memories)).toEqual(ids(notes.filter((note) => !hidden.includes(note))));

  const tellsOwner = new Set<Operation>();

  async function aimOutside(door: Door, targets: any[], marks: string[]) {
    const { operation, operationName } = door;
    const requests = targets.map((target, nth) => argumentsFor(operation, target, nth > 0));
    for (const input of [...requests, ...(stranger.requests[operationName] ?? [])]) await aim(input);
    const id = stranger.things[operationName];
    if (id) expect((await aim({ ...requests[0], id })).isError, `${door.name}, on a stranger's`).toBe(true);

    async function aim(input: object) {
      if (operation.access === "read" && !tellsOwner.has(operation)) {
        const told = await perform(operation, { indexes, caller: OWNER }, input).catch(({ message }) => message);
        if (leaksIn(told, input, marks).length > 0) tellsOwner.add(operation);
      }
      return askWithoutLeaks(door, input, marks);
    }
  }

  async function aimAtOwn(door: Door, marks: string[]) {
    const { name, operation, operationName } = door;
    const own = await callAsToken("remember", { text: `Linter note ${doors.indexOf(door)}.` });
    const id = await THINGS[operationName]?.({ ...own, scope: ceiling, paths: home.settings.paths, call: callAsToken });
    const input = argumentsFor(operation, { ...own, word: "note" }, false);
    const reply = await askWithoutLeaks(door, id ? { ...input, id } : input, marks);
    const isProjectToken = SCOPE_KEYS.every((key) => ceiling[key] === (key === "project" ? "a" : undefined));
    const isRefused = OWNER_ONLY.includes(operationName) || (operationName === "receiveDigest" && !isProjectToken);
    expect.soft(reply.isError, `${name}, on the token's own, gave ${reply.text}`).toBe(isRefused);
    if (isRefused) expect(reply.text).toMatch(/forbidden|^Only /);
  }

  async function knock(some: Door[], isPromoted: boolean) {
    // What is promoted from an event is long-term memory, which its owner's other sessions share.
    const secret = hidden.filter(({ scope }) => !isPromoted || !maySee(ceiling, scope, false));
    const marks = [...secret.flatMap(({ word, id, path }) => [word, id, path]), ...stranger.marks];
    for (const [nth, door] of some.entries()) {
      await aimOutside(door, [secret[nth % secret.length], secret[(nth + 1) % secret.length]], marks);
      if (isPromoted) await aimAtOwn(door, marks);
    }
    for (const { id, sha, feedback } of [...secret, digestBefore])
      expect(await call("getMemory", { id })).toMatchObject({ sha, feedback, status: "active" });
  }

  // The token's own `sleep` runs jobs, so only the reads come before any have run.
  const reads = doors.filter(({ operation }) => operation.access === "read");
  await knock(reads, false);
  await promote({ now: new Date() });
  await distil({ now: new Date(Date.now() + 30 * 86_400_000) });
  await knock([...reads, ...doors.filter((door) => !reads.includes(door))], true);
  expect(bugs).toEqual([]);

  const untested = reads.filter(
    (door) => !tellsOwner.has(door.operation) && !NAMES_NOTHING.includes(door.operationName),
  );
  const advice = "These had nothing to leak: give them something in plantStranger, or a request in moreRequests";
  expect(
    untested.map(({ name }) => name),
    advice,
  ).toEqual([]);
}

function leaksIn(reply: unknown, input: object, marks: string[]) {
  const [asked, told] = [JSON.stringify(input), JSON.stringify(reply)];
  return marks.filter((mark) => told.includes(mark) && !asked.includes(mark));
}

async function askWithoutLeaks({ name, ask }: Door, input: object, marks: string[]) {
  const reply = await ask(input);
  expect.soft(leaksIn(reply, input, marks), `${name} ${JSON.stringify(input)} gave ${reply.text}`).toEqual([]);
  return reply;
}

it("tells a token of nothing outside its scope, on any route or tool, before or after the jobs", {
  timeout: 600_000,
}, async () => {
  const ceilings = scopes.filter((scope) => SCOPE_KEYS.some((key) => scope[key]));
  const examples: [Scope, Scope[]][] = [
    [{ user: "a", project: "a", session: "a" }, [{ user: "a", agent: "b" }]],
    [{ project: "a" }, [{ user: "a" }]],
  ];
  const property = fc.asyncProperty(ceilings, fc.array(scopes, { maxLength: 4 }), check);
  await fc.assert(property, { seed: 11, examples, numRuns: process.env.CI ? 12 : 1, endOnFailure: true });
});
