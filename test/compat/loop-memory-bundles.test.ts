import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bearer, servedAs } from "../support/dialects.js";

const [one, two] = [await servedAs("loop-memory"), await servedAs("loop-memory")];
const bundle = join(one.home.path, "bundle");
const texts = async ({ ask }: typeof one, query = "") =>
  (await ask("GET", `/api/memories?${query}`)).body.map(({ text }: any) => text);
const edit = (file: string, from: string, to: string) =>
  writeFileSync(
    join(bundle, file),
    `\uFEFF${readFileSync(join(bundle, file), "utf8").replace(from, to).replaceAll("\n", "\r\n")}`,
  );

await one.ask("POST", "/api/v1/memories:batch", {
  items: [
    { text: "The kiln fires on Fridays.", source: "diary", agent_id: "potter", created_at: 1_600_000_000 },
    { text: "Clay comes from the quarry.", external_id: "clay", importance: 0.9 },
  ],
});
await one.ask("POST", "/api/v1/graph/edges", { src: "Kiln", dst: "Shed", kind: "stands_in" });
one.home.note("distilled/glazes.md", "# Glazes\n\nCeladon needs a hot firing.\n");
await one.indexes.refresh();

test("the routes of its web page list and recall", async () => {
  expect(await texts(one)).toEqual(["Clay comes from the quarry.", "The kiln fires on Fridays."]);
  for (const query of ["source=diary", "until=1700000000"])
    expect(await texts(one, query)).toEqual(["The kiln fires on Fridays."]);
  const recalled = async (query: string) => (await one.ask("GET", `/api/recall?mode=legacy&${query}`)).body.memories;
  expect(await recalled("query=quarry")).toMatchObject([{ external_id: "clay" }]);
  expect(await recalled("query=quarry&as_of=1700000000")).toEqual([]);
  expect((await one.ask("GET", "/api/recall")).status).toBe(422);
});

test("its OpenAPI document has the fields of each route, and the route that a refusal names", async () => {
  const { paths } = (await one.ask("GET", "/openapi.json")).body;
  expect(paths["/api/v1/recall"].get.parameters.map(({ name }: any) => name)).toContain("agent_id");
  const { detail } = (await one.ask("POST", "/api/v1/fork", {})).body;
  expect(paths).toHaveProperty([/`GET (\S+)`/.exec(detail)?.[1], "get"]);
});

test("a bundle carries memories, pages and edges to another server, and edits to it come back as versions", async () => {
  expect((await one.ask("POST", "/api/v1/export", { out_dir: "~/bundle" })).body).toMatchObject({
    memories: 2,
    graph_relations: 1,
    pages: [join(bundle, "pages/glazes.md")],
  });
  const load = async ({ ask }: typeof one, more = {}) =>
    (await ask("POST", "/api/v1/import", { in_dir: bundle, ...more })).body;
  expect(await load(two, { dry_run: true })).toMatchObject({ memories_upserted: 2, pages_upserted: 1 });
  expect(await texts(two)).toEqual([]);
  for (const _ of [1, 2]) expect((await load(two)).errors).toEqual([]);
  const rows = async ({ ask }: typeof one) =>
    (await ask("GET", "/api/memories")).body.map(({ updated_at, score, ...row }: any) => row);
  expect(await rows(two)).toEqual(await rows(one));
  expect((await two.ask("GET", "/api/recall?query=celadon&mode=legacy")).body.wiki).toMatchObject([{ slug: "glazes" }]);
  expect((await two.ask("GET", "/api/v1/graph/subgraph?q=Shed")).body.edges).toContainEqual(
    expect.objectContaining({ kind: "stands_in" }),
  );

  await one.ask("DELETE", "/api/v1/memories?external_id=clay");
  edit("memories.jsonl", "Fridays", "Mondays");
  edit("pages/glazes.md", "## Body\n\n# Glazes\n\nCeladon needs a hot", "## Body\n\n# Glazes\n\nCeladon needs a slow");
  await load(one);
  expect(await texts(one)).toEqual(["The kiln fires on Mondays."]);
  expect((await one.ask("GET", "/api/v1/wiki/versions")).body.rows).toMatchObject([
    { version: 2, title: "Glazes", body: expect.stringContaining("slow") },
    { version: 1, body: expect.stringContaining("hot") },
  ]);
}, 60_000);

test("an export into an earlier bundle takes out a page that was forgotten, and leaves one that was added there", async () => {
  writeFileSync(join(bundle, "pages/mine.md"), "# Mine\n");
  await one.post("forget", { id: "memory/distilled/glazes.md" });
  await one.ask("POST", "/api/v1/export", { out_dir: bundle });
  expect(readdirSync(join(bundle, "pages"))).toEqual(["mine.md"]);
});

test("only the owner names a folder, and an export replaces nothing but a bundle", async () => {
  const statusOf = async (out_dir: string, headers = {}) =>
    (await one.ask("POST", "/api/v1/export", { out_dir }, headers)).status;
  expect(await statusOf(bundle, await bearer(one.home, { user: "ada" }))).toBe(403);
  one.home.write(join(one.home.path, "mine/MEMORY.md"), "Mine.\n");
  for (const folder of ["~/mine", join(one.home.settings.paths.notes, "new")]) expect(await statusOf(folder)).toBe(400);
  expect((await one.ask("POST", "/api/v1/import", { in_dir: "~/nowhere" })).status).toBe(404);
});
