import { parentPort, workerData } from "node:worker_threads";
import { withIndexes } from "../../indexers/indexes.js";
import { openLog } from "../log.js";
import { keepFulltext } from "./fulltext.js";
import type { ThreadOrders } from "./thread.js";
import { keepMetadata } from "./watch.js";

const KEEPERS = { metadata: keepMetadata, fulltext: keepFulltext };

const { settings, keepers, isPlainLog }: ThreadOrders = workerData;
const stopping = new AbortController();
parentPort?.once("message", () => stopping.abort());
const task = { signal: stopping.signal, log: openLog(isPlainLog) };
await withIndexes(settings, (indexes) => Promise.all(keepers.map((name) => KEEPERS[name](indexes, task))));
