// usage: node dist/bench/vectors.js HISTORIES KEPT_HOME OPENSEARCH_URL
// Compares the cluster's nearest sections with an exact search, and the service's memory with and without the cluster.
// KEPT_HOME is one that another benchmark filled from the histories. Its settings are replaced.
import { facet } from "../indexers/filter.js";
import { withIndexes } from "../indexers/indexes.js";
import { select } from "../indexers/metadata/selection.js";
import { Matrix } from "../indexers/semantic/matrix.js";
import { loadSettings } from "../notes/settings/load.js";
import type { SearchResult } from "../recall/search.js";
import { mean } from "./support/figures.js";
import { promptsOf } from "./support/histories.js";
import { freePort, post, quietService, start, stillroom, until } from "./support/processes.js";
import { benchHome } from "./support/set.js";

const [set, home, url] = process.argv.slice(2);
if (!set || !home || !url) throw new Error("usage: node dist/bench/vectors.js HISTORIES KEPT_HOME OPENSEARCH_URL");

const prompts = promptsOf(set, 100);
const onCluster = { opensearch: { url, vectors: true, timeoutSeconds: 60 } };

await withIndexes(loadSettings(benchHome(onCluster, home)), async (indexes) => {
  const { metadata, semantic } = indexes;
  for (const cluster of await indexes.clusterIndexes()) await cluster.catchUp();
  const exact = new Matrix(semantic.store);
  await exact.catchUp();
  const shares = { "no filter": [] as number[], "one project": [] as number[] };
  const degraded = new Set<string>();
  for (const { project, prompt } of prompts) {
    const meaning = await semantic.meaningOf(prompt);
    if (!meaning) throw new Error(`${home} has no vectors.`);
    const { vector, engine } = meaning;
    for (const [filter, found] of Object.entries(shares)) {
      const selection = select(metadata, { all: filter === "one project" ? [facet("project", project)] : [] });
      const truth = exact.nearest(vector, selection, 10);
      const nearest = await engine.nearest(vector, selection, 10, degraded);
      found.push(mean(truth.map((id) => Number(nearest.includes(id)))));
    }
  }
  if (degraded.size > 0) throw new Error([...degraded].join("\n"));
  console.log(`${semantic.store.db.value("SELECT total(count) FROM notes")} vectors`);
  for (const [filter, found] of Object.entries(shares)) console.log(`Top ten, ${filter}: ${mean(found).toFixed(3)}`);
});

for (const [place, config] of Object.entries({ "on the cluster": onCluster, "in memory": {} })) {
  const port = await freePort();
  const server = start(stillroom(benchHome({ ...config, ...quietService(port) }, home)), "serve");
  const ask = (query: string): Promise<SearchResult> => post(port, "/api/v1/search", { query, mode: "semantic" });
  await until(async () => (await ask("ready")).degraded.length === 0);
  for (const { prompt } of prompts.slice(0, 30)) await ask(prompt);
  const { memory, ownMemory } = server.usage();
  console.log(`Vectors ${place}: serve takes ${memory.toFixed(0)} MB, ${ownMemory.toFixed(0)} MB without mapped files`);
  await server.stop();
}
