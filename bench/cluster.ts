// usage: .ci/opensearch start RUN PORT 3 && node dist/bench/cluster.js SET RUN PORT
// Kills the first of three nodes during writes and searches, then compares the cluster with the notes on disk.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Status } from "../memory/status.js";
import { installationId } from "../notes/installation.js";
import { loadSettings } from "../notes/settings/load.js";
import { walk } from "../notes/walk.js";
import { applyLoad } from "./support/load.js";
import { freePort, post, quietService, seconds, start, stillroom, until } from "./support/processes.js";
import { benchHome, collectionsOf, readQuestions } from "./support/set.js";
import { addStandInVectors } from "./support/stand-in-vectors.js";

const LOAD = { clients: 4, writesPerSecond: 10, seconds: 45 };

const [set, run, first] = process.argv.slice(2);
if (!set || !run || !first) throw new Error("usage: node dist/bench/cluster.js SET RUN PORT");

const port = await freePort();
const url = [0, 1, 2].map((nth) => `http://127.0.0.1:${Number(first) + nth}`);
const env = benchHome({
  collections: collectionsOf(set),
  opensearch: { url, shards: 3, replicas: 1, vectors: true },
  ...quietService(port),
});
const { paths, collections } = loadSettings(env);
await seconds(stillroom(env), "index", "--no-embed");
await addStandInVectors(env);
await fetch(`${url[0]}/_cluster/health?wait_for_status=green`);

const server = start(stillroom(env), "serve");
const isCaughtUp = async (): Promise<boolean> => {
  const { indexes } = await post<Status>(port, "/api/v1/status", {});
  return indexes.every(({ lag, problem }) => lag === 0 && !problem);
};
await until(isCaughtUp);
const killing = sleep((LOAD.seconds * 1000) / 3).then(() =>
  process.kill(Number(readFileSync(join(run, "1/pid"), "utf8")), "SIGKILL"),
);
const questions = readQuestions(set).map(({ question }) => question);
const [{ searchMs, writes, fallbacks, errors }] = await Promise.all([applyLoad(port, questions, LOAD), killing]);
await until(isCaughtUp);
await server.stop();

type Found = { hits: { hits: { _source: { path: string } }[] } };
const onDisk = new Set(collections.flatMap((collection) => [...walk(collection, collections)].map(({ path }) => path)));
console.log({ searches: searchMs.length, fallbacks, writes, errors, notes: onDisk.size });
let faults = errors.length;
for (const suffix of ["", "-vectors"]) {
  const alias = `stillroom-${await installationId(paths)}${suffix}`;
  const found = await post<Found>(Number(first) + 1, `/${alias}/_search`, { size: 10_000, _source: ["path"] });
  const inCluster = new Set(found.hits.hits.map((hit) => hit._source.path));
  const missing = [...onDisk].filter((path) => !inCluster.has(path));
  const surplus = [...inCluster].filter((path) => !onDisk.has(path));
  console.log({ alias, missing, surplus });
  faults += missing.length + surplus.length;
}
process.exitCode = faults > 0 ? 1 : 0;
