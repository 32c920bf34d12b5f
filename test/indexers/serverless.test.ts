import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { scrubDerived } from "../../memory/derived.js";
import { search } from "../../recall/search.js";
import { makeHome } from "../support/home.js";
import { indexesOf } from "../support/indexes.js";

/** By index: the documents that were written, and those that searches show so far. */
const indices = new Map<string, { written: Map<string, any>; shown: Map<string, any> }>();
const refused: string[] = [];

/** Takes only calls that Amazon's table of supported operations lists, and shows no write until it is told to. */
function answer(method: string, url: URL, body: string): [number, object] {
  const [, name, action = ""] = decodeURIComponent(url.pathname).split("/");
  const index = indices.get(name);
  if (url.searchParams.has("refresh") || /number_of_|auto_expand/.test(body)) return [400, {}];
  switch (`${method} ${action}`.trim()) {
    case "PUT":
      indices.set(name, { written: new Map(), shown: new Map() });
      return [200, {}];
    case "HEAD":
      return [index ? 200 : 404, {}];
    case "GET":
      return [200, Object.fromEntries([...indices.keys()].map((key) => [key, {}]))];
    case "DELETE":
      return [indices.delete(name) ? 200 : 404, {}];
    case "POST _bulk": {
      const lines = body
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      for (const [place, line] of lines.entries()) {
        if (line.index) index.written.set(line.index._id, lines[place + 1]);
        if (line.delete) index.written.delete(line.delete._id);
      }
      return [200, { items: [] }];
    }
    case "GET _count":
      return [200, { count: index.shown.size, _shards: { total: 0, successful: 0 } }];
    case "POST _search":
      return [200, { hits: { hits: [...index.shown.keys()].map((_id) => ({ _id })) } }];
    default:
      return [404, {}];
  }
}

const server = createServer(async (request, response) => {
  const [status, reply] = answer(request.method, new URL(request.url, "http://mock"), await text(request));
  if (status !== 200) refused.push(`${request.method} ${request.url}`);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
});
afterAll(() => void server.close());
afterEach(() => void vi.useRealTimers());

test("OpenSearch Serverless goes live, follows edits, and is not refilled while its writes are yet to show", async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const home = makeHome({ opensearch: { url, aws: { region: "eu-west-1", service: "aoss" } } });
  Object.assign(home.env, { AWS_ACCESS_KEY_ID: "made-up", AWS_SECRET_ACCESS_KEY: "made-up" });
  home.note("long.md", Array.from({ length: 200 }, (_, nth) => `# Part ${nth}\n\nkiln`).join("\n\n"));
  const gone = home.note("gone.md", "walrus");
  const indexes = await indexesOf(home);
  const cluster = await indexes.cluster();
  await cluster.catchUp();
  await cluster.catchUp();
  const [[name, index]] = indices;
  expect([cluster.isLive, indices.size, index.written.size > 2]).toEqual([true, 1, true]);
  expect(await search(indexes, "walrus", { mode: "keyword" })).toMatchObject({ hits: [{ path: gone }], degraded: [] });

  rmSync(gone);
  home.note("long.md", "kiln");
  await indexes.refresh();
  await cluster.catchUp();
  expect(index.written.size).toBe(1);
  index.shown = index.written;
  vi.setSystemTime(Date.now() + 120_000);
  await indexes.refresh();
  await cluster.catchUp();
  expect([...indices.keys()]).toEqual([name]);
  expect(await search(indexes, "kiln", { mode: "keyword" })).toMatchObject({ hits: [{ title: "long" }], degraded: [] });

  await scrubDerived(indexes);
  expect([indices.size, indices.has(name), refused]).toEqual([1, false, []]);
});
