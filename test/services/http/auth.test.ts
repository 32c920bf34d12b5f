import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { createToken, revokeToken } from "../../../access/tokens.js";
import { KEY_HEADER, readAddress } from "../../../services/address.js";
import { appOf } from "../../../services/http/apps.js";
import { makeHome, snapshot } from "../../support/home.js";
import { indexesOf } from "../../support/indexes.js";
import { served } from "../../support/service.js";

const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

describe("tokens", () => {
  it("are made, listed and revoked from the command line, and are never stored", async () => {
    const home = makeHome();
    const { post } = await served(home, ["memory"]);
    expect((await home.cli("token", "create")).stderr).toContain("Give the token a scope");
    const token = (await home.cli("token", "create", "bot", "--user", "ana", "--access", "write")).stdout.trim();
    expect((await post("remember", { text: "Hello" }, bearer(token))).body.user).toBe("ana");
    expect((await post("remember", { text: "Hello", user: "bo" }, bearer(token))).body.error).toMatchObject({
      code: "forbidden",
      field: "user",
    });
    expect((await home.cli("token", "list")).stdout).toMatch(/bot +write +user=ana/);
    expect(JSON.stringify(snapshot(home.settings.paths.state))).not.toContain(token);
    await home.cli("token", "revoke", "bot");
    expect((await post("listMemories", {}, bearer(token))).status).toBe(401);
    expect((await post("listMemories", {}, { authorization: "Bearer" })).status).toBe(401);
  });

  it("are demanded on every port when settings say so, each with its own access and rate", async () => {
    const home = makeHome({ auth: { required: true } });
    const { post, urls } = await served(home);
    const { paths } = home.settings;
    for (const url of Object.values(urls)) {
      const statuses = ["/health", "/mcp", "/metrics", "/openapi.json"].map(
        async (path) => (await fetch(url + path)).status,
      );
      expect(await Promise.all(statuses)).toEqual([200, 401, 401, 401]);
    }
    expect((await post("status", {}, { [KEY_HEADER]: `${readAddress(paths)?.key}` })).status).toBe(200);

    const reader = bearer((await createToken(paths, { user: "ana", ratePerMinute: 2 })).token);
    expect((await post("remember", { text: "x" }, reader)).status).toBe(403);
    expect((await fetch(`${urls.memory}/metrics`, { headers: reader })).status).toBe(403);
    const refused = await fetch(`${urls.fulltext}/mcp`, { headers: reader });
    expect([refused.status, Number(refused.headers.get("retry-after")) > 0]).toEqual([429, true]);
    const other = await createToken(paths, { user: "bo" });
    expect((await post("listMemories", {}, bearer(other.token))).status).toBe(200);
    await revokeToken(paths, other.token);
    expect((await post("listMemories", {}, bearer(other.token))).status).toBe(401);
  });

  it("are demanded on any other address, where the owner's key counts from loopback only", async () => {
    const indexes = await indexesOf(makeHome({ server: { host: "0.0.0.0" } }));
    const app = appOf("memory", { indexes, key: "key", log: console });
    const statusFrom = async (remoteAddress: string, headers = {}) => {
      const socket = { remoteAddress, localAddress: "192.0.2.1" };
      const init = { headers: { host: "192.0.2.1:8492", ...headers } };
      return (await app.request("/api/v1/memories", init, { incoming: { socket } })).status;
    };
    expect(await statusFrom("127.0.0.1")).toBe(401);
    expect(await statusFrom("127.0.0.1", { [KEY_HEADER]: "key" })).toBe(200);
    expect(await statusFrom("192.0.2.7", { [KEY_HEADER]: "key" })).toBe(401);
    expect(await statusFrom("192.0.2.7", bearer((await createToken(indexes.settings.paths, { app: "a" })).token))).toBe(
      200,
    );
    indexes.reopen({ ...indexes.settings, server: { host: "127.0.0.1", allowedHosts: ["192.0.2.1"] } });
    expect(await statusFrom("127.0.0.1")).toBe(401);
  });

  it("may be checked by an OAuth2 server", async () => {
    const answers: Record<string, object> = {
      writer: { active: true, sub: "ana", scope: "openid stillroom:write" },
      reader: { active: true, sub: "bo", scope: "stillroom:read" },
      stranger: { active: true, sub: "cy", scope: "openid" },
      nameless: { active: true, scope: "stillroom:read" },
      lapsed: { active: true, sub: "ana", scope: "stillroom:read", exp: 1 },
      inactive: { active: false },
    };
    const asked: string[] = [];
    const oauth = createServer(async (request, response) => {
      const token = new URLSearchParams(await text(request)).get("token") ?? "";
      asked.push(token);
      response.end(JSON.stringify(answers[token]));
    });
    await once(oauth.listen(0, "127.0.0.1"), "listening");
    const url = `http://127.0.0.1:${(oauth.address() as any).port}/`;
    const { post } = await served(makeHome({ auth: { introspection: { url, claims: { user: "sub" } } } }), ["memory"]);
    expect((await post("remember", { text: "Mine" }, bearer("writer"))).body.user).toBe("ana");
    expect((await post("listMemories", {}, bearer("reader"))).body.total).toBe(0);
    const statuses = {
      reader: 403,
      stranger: 403,
      nameless: 403,
      lapsed: 401,
      inactive: 401,
      garbled: 503,
      stillroom_0: 401,
    };
    for (const [token, status] of Object.entries(statuses)) {
      expect((await post("remember", { text: "x" }, bearer(token))).status, token).toBe(status);
    }
    expect(asked).toEqual([...Object.keys(answers), "garbled"]);
    oauth.close();
  });
});
