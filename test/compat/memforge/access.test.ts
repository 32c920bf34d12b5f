import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { bearer } from "../../support/dialects.js";
import { sendJson } from "../../support/mock-server.js";
import { forge } from "./forge.js";

const as = (token: string) => ({ authorization: `Bearer ${token}` });
const { agent, ask, home } = await forge({
  MEMFORGE_TOKEN: "shared",
  ADMIN_TOKEN: "admin",
  ANTHROPIC_COMPAT_ALLOW_ANY_TOKEN: "true",
});

test("MEMFORGE_TOKEN is needed everywhere but at /health", async () => {
  expect((await ask("GET", "/health")).body).toEqual({ status: "ok", ts: expect.any(String) });
  for (const headers of [{}, as("wrong"), as("admin"), { "x-api-key": "shared" }]) {
    expect(await agent("a", headers).raw("GET", "timeline")).toMatchObject({ status: 401, body: { ok: false } });
  }
  expect(await agent("a", as("shared")).get("timeline")).toEqual([]);
  expect((await ask("GET", "/v1/dreams/x", undefined, { "x-api-key": "wrong" })).status).toBe(401);
  expect((await ask("GET", "/v1/dreams/x", undefined, { "x-api-key": "shared" })).status).toBe(404);
});

test("our own tokens keep their scope, access and rate", async () => {
  await agent("theirs", as("shared")).learn("Their quince.");
  const mine = await bearer(home, { agent: "mine", project: "one" });
  expect(await agent("theirs", mine).found("q=quince")).toEqual([]);
  for (const path of ["add", "consolidate", "dreams"]) {
    expect((await agent("theirs", mine).raw("POST", path, { content: "x" })).status, path).toBe(403);
  }
  expect(await agent("mine", mine).learn("My quince.")).toEqual(await agent("mine", mine).found("q=quince"));
  expect((await agent("mine", mine).raw("POST", "consolidate", { target_namespace: "two" })).status).toBe(403);

  const reader = agent("mine", await bearer(home, { agent: "mine", access: "read", ratePerMinute: 1 }));
  expect((await reader.raw("POST", "clear", {})).body).toEqual({
    ok: false,
    error: "insufficient_scope",
    required_scope: "memforge:write",
  });
  expect((await reader.raw("GET", "timeline")).status).toBe(429);
});

test("a reload sets and drops the consolidation target", async () => {
  const reload = (body: object, token = "admin") => ask("POST", "/admin/config/reload", body, as(token));
  expect((await reload({}, "shared")).status).toBe(401);
  expect((await reload({ overrides: { PORT: "1" } })).status).toBe(400);
  const key = "WARM_CONSOLIDATION_TARGET";
  expect((await reload({ overrides: { [key]: "pooled" } })).body.data).toEqual({
    reloaded_at: expect.any(String),
    changed: [key],
    active: [key],
    ignored: [],
  });
  const bot = agent("aimed", as("shared"));
  expect(await bot.learn("Figs.")).toEqual(await bot.found("q=figs&namespace=pooled"));
  expect((await reload({})).body.data).toMatchObject({ changed: [key], active: [] });
});

test("OAuth2 scopes allow reading and writing apart, and the client is recorded", async () => {
  const issuer = createServer(async (request, response) => {
    const token = new URLSearchParams(await text(request)).get("token");
    sendJson(response, token === "broken" ? 500 : 200, {
      active: token !== "stale",
      client_id: "crm",
      scope: `memforge:${token}`,
    });
  });
  onTestFinished(() => void issuer.close().closeAllConnections());
  await once(issuer.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(issuer.address() as AddressInfo).port}`;
  const server = await forge({ OAUTH2_REQUIRED: "true", OAUTH2_INTROSPECT_URL: url });
  const [reader, writer] = [server.agent("a", as("read")), server.agent("a", as("write"))];
  await writer.learn({ content: "Dates.", metadata: { _client_id: "forged" } });
  expect(await reader.get("timeline")).toMatchObject([{ metadata: { _client_id: "crm" } }]);
  expect((await reader.post("active-recall", { context: "dates" })).memories).toHaveLength(1);

  const lacking = (required_scope: string) => ({
    status: 403,
    body: { ok: false, error: "insufficient_scope", required_scope },
  });
  expect(await reader.raw("POST", "add", { content: "x" })).toMatchObject(lacking("memforge:write"));
  expect(await writer.raw("GET", "timeline")).toMatchObject(lacking("memforge:read"));
  const statusFor = async (headers = {}) => (await server.agent("a", headers).raw("GET", "timeline")).status;
  expect([await statusFor(), await statusFor(as("stale")), await statusFor(as("broken"))]).toEqual([401, 401, 503]);
});
