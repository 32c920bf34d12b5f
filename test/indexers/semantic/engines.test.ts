import { once } from "node:events";
import { rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { describe, expect, test } from "vitest";
import type { Indexes } from "../../../indexers/indexes.js";
import { search } from "../../../recall/search.js";
import { found, indexed } from "../../support/indexes.js";
import { ON_CLUSTER, OPENSEARCH } from "../../support/opensearch.js";

const NOTES = {
  "vet.md": "---\nproject: pets\n---\nThe puppy needs vaccinations from the veterinarian.",
  "kennel.md": "---\nproject: farm\n---\nThe hound sleeps in the barn.",
  "long.md": `---\nproject: home\n---\n${"## Tax\n\nInvoices are due.\n\n".repeat(40)}## Last\n\nThe violin needs new strings.`,
};

async function embed(indexes: Indexes) {
  await indexes.refresh();
  await indexes.semantic.catchUp();
}

async function sync(indexes: Indexes) {
  await embed(indexes);
  await (await indexes.semantic.cluster())?.catchUp();
}

const byMeaning = (indexes: Indexes, query: string, project?: string) =>
  found(indexes, query, { mode: "semantic", filter: { project } });

describe.for([
  ["in memory", {}],
  ["in OpenSearch", { opensearch: { ...ON_CLUSTER.opensearch, vectors: true } }],
] as const)("vectors %s", ([place, config]) => {
  const runs = test.skipIf(place === "in OpenSearch" && !OPENSEARCH);

  runs("are found within a filter and deep in a long note, and follow every change", async () => {
    const { home, indexes } = await indexed(NOTES, config);
    await (await indexes.semantic.cluster())?.catchUp();
    await sync(indexes);
    const { hits, degraded } = await search(indexes, "fiddle repair", { mode: "semantic" });
    expect([hits[0]?.text, degraded]).toEqual([expect.stringContaining("violin"), []]);
    expect((await byMeaning(indexes, "dog doctor"))[0]).toBe("vet.md");
    expect(await byMeaning(indexes, "dog doctor", "farm")).toEqual(["kennel.md"]);

    home.note("vet.md", NOTES["vet.md"].replace("pets", "farm"));
    rmSync(home.note("kennel.md", ""));
    home.note("long.md", "---\nproject: home\n---\nThe kettle is descaled.");
    // Also before the cluster has been told.
    for (const step of [embed, sync, sync]) {
      await step(indexes);
      expect(await byMeaning(indexes, "dog doctor", "farm")).toEqual(["vet.md"]);
      const { hits } = await search(indexes, "fiddle repair", { mode: "semantic" });
      expect(hits.map(({ text }) => text).join()).not.toContain("violin");
    }
  });
});

test("while the cluster is down, vectors are read from disk, and the reply says so", async () => {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { indexes } = await indexed(NOTES, { opensearch: { url, vectors: true } });
  await expect(sync(indexes).finally(() => server.close())).rejects.toThrow("OpenSearch");
  const { hits, degraded } = await search(indexes, "dog doctor", { mode: "semantic" });
  expect([hits[0]?.file, degraded]).toEqual(["memory/vet.md", [expect.stringContaining("newest 1000 notes")]]);
});
