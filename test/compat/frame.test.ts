import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { DIALECTS } from "../../compat/table.js";
import { bearer, servedAs } from "../support/dialects.js";
import { makeHome } from "../support/home.js";
import { freePort, served } from "../support/service.js";

it.each(["compat", "workflows"])("%s imports only memory/public.ts, and never touches the indexes", (folder) => {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
  for (const file of files) {
    const source = readFileSync(`${folder}/${file}`, "utf8");
    const up = "../".repeat(file.split("/").length);
    const outside = [...source.matchAll(/from "(.+)"/g)].map(([, path]) => path).filter((path) => path?.startsWith(up));
    expect(
      outside.filter((path) => path !== `${up}memory/public.js`),
      file,
    ).toEqual([]);
    expect(source, file).not.toMatch(/\.indexes\b|\{ indexes\b/);
  }
});

it("serves no dialect unless asked", async () => {
  expect(Object.keys((await served(makeHome(), ["memory"])).urls)).toEqual(["memory"]);
});

it("listens on the port that settings give, for a name in any case", async () => {
  const { name } = DIALECTS[0] as (typeof DIALECTS)[number];
  const port = await freePort();
  const home = makeHome({ compat: { dialects: name.toUpperCase(), ports: { [name]: port } } });
  expect((await served(home, ["memory"])).urls[name]).toBe(`http://127.0.0.1:${port}`);
});

it.each([{ dialects: ["mem0"] }, { ports: { mem0: 0 } }])("names the known dialects for %j", async (compat) => {
  await expect(served(makeHome({ compat }), ["memory"])).rejects.toThrow(/no dialect "mem0". Known: /);
});

describe.each(DIALECTS.map(({ name }) => name))("%s", (name) => {
  it("has the guards of our own API, before any route", async () => {
    const { ask, home } = await servedAs(name, makeHome({ auth: { required: true } }));
    const token = await bearer(home, { user: "ada", ratePerMinute: 2 });
    const statusOf = async (headers: Record<string, string>, body = "{}") => {
      const reply = await ask("POST", "/nowhere", body, headers);
      expect(reply.body).toBeTypeOf("object");
      return reply.status;
    };
    expect(await statusOf({})).toBe(401);
    expect(await statusOf({ authorization: "Bearer wrong" })).toBe(401);
    expect(await statusOf({ ...token, origin: "https://example.com" })).toBe(403);
    expect(await statusOf(token)).toBe(404);
    expect(await statusOf(token, " ".repeat(5 * 1024 * 1024))).toBe(413);
    expect(await statusOf(token)).toBe(429);
  });
});
