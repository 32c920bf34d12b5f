import { request } from "node:http";
import { describe, expect, it } from "vitest";
import { OPERATIONS } from "../../../mcp/operations.js";
import { LIMITS } from "../../../notes/limits.js";
import { makeHome } from "../../support/home.js";
import { served } from "../../support/service.js";

const home = makeHome();
const { urls, post } = await served(home, ["memory"]);

async function send(method: string, path: string, body?: string) {
  const response = await fetch(`${urls.memory}${path}`, { method, body });
  return { status: response.status, body: (await response.json()) as any };
}

describe("the HTTP API", () => {
  it("has REST spellings for a memory's life", async () => {
    const { id, file } = (await post("memories", { text: "Tea at four", user: "42", tags: ["a", "b"] })).body;
    const listed = await send("GET", "/api/v1/memories?user=42&tags=a&tags=b&limit=1&offset=0&exactScope=true");
    expect(listed.body).toMatchObject({ total: 1, memories: [{ id }] });
    expect((await send("GET", `/api/v1/memories/${file}`)).body.id).toBe(id);
    expect((await send("PATCH", `/api/v1/memories/${id}`, '{"text": "Tea at five"}')).body.text).toBe("Tea at five");
    expect((await send("DELETE", `/api/v1/memories/${id}?user=7`)).status).toBe(404);
    expect((await send("DELETE", `/api/v1/memories/${id}`)).status).toBe(200);
    expect((await send("GET", `/api/v1/memories/${id}`)).status).toBe(404);
  });

  it("names the field at fault", async () => {
    const deep = `{"text": "x", "metadata": {"a": ${"[".repeat(50_000)}${"]".repeat(50_000)}}}`;
    const faults = [
      ['{"text": "x", "importance": 2}', "importance"],
      ['{"text": "x", "expires": "03/04/2030"}', "expires"],
      ['{"text": "x", "user_id": "ana"}', "user_id"],
      ['{"text": "x", "project": "null"}', "project"],
      [deep, "metadata"],
      ["[]", undefined],
      ["{", undefined],
    ];
    for (const [body, field] of faults) {
      const reply = await send("POST", "/api/v1/memories", body);
      expect([reply.status, reply.body.error.code, reply.body.error.field]).toEqual([400, "invalid_input", field]);
    }
  });

  it("refuses a body past the limit before it has been sent", async () => {
    const headers = { "content-length": LIMITS.requestBytes * 10 };
    const sending = request(`${urls.memory}/api/v1/memories`, { method: "POST", headers }).on("error", () => {});
    sending.write("{");
    expect(await new Promise((done) => sending.on("response", ({ statusCode }) => done(statusCode)))).toBe(413);
    sending.destroy();
  });

  it("describes every operation, with no dangling reference", async () => {
    const { body: document } = await send("GET", "/openapi.json");
    expect(Object.keys(OPERATIONS).filter((name) => !document.paths[`/api/v1/${name}`]?.post)).toEqual([]);
    expect(document.components.schemas.rememberInput.required).toEqual(["text"]);
    for (const [, reference = ""] of JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]+)"/g)) {
      expect(
        reference.split("/").reduce((inner, key) => inner?.[key], document),
        reference,
      ).toBeDefined();
    }
  });

  it("answers for the longest id in any script, and says so when a path is longer still", async () => {
    expect((await send("DELETE", `/api/v1/memories/${"窯".repeat(4096)}`)).status).toBe(404);
    expect(await send("GET", `/api/v1/memories?tags=${"a".repeat(66_000)}`)).toMatchObject({
      status: 431,
      body: { error: { code: "too_large" } },
    });
  });

  it("gives metrics that hold nothing of the notes or the requests", async () => {
    const { id } = (await post("remember", { text: "A heron" })).body;
    await send("GET", `/api/v1/memories/${id}`);
    await send("GET", "/heron");
    const metrics = await (await fetch(`${urls.memory}/metrics`)).text();
    expect(metrics).toContain('stillroom_requests_total{method="POST",route="/api/v1/remember",status="200"} 1');
    expect(metrics).toMatch(/stillroom_notes\{tier="working"\} [1-9]/);
    expect(metrics).not.toMatch(new RegExp(`heron|${id}`));
  });

  it("reloads settings, and keeps the old ones if the new have a mistake", async () => {
    const good = home.config();
    home.configure({ ...good, auth: { ratePerMinute: "many" } });
    expect((await post("reload")).body.error.message).toContain("auth.ratePerMinute");
    home.configure({ ...good, auth: { required: true } });
    await post("reload");
    expect((await post("listMemories")).status).toBe(401);
  });
});
