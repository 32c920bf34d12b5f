import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { MetadataIndex } from "../metadata/metadata-index.js";
import { Fts5Index } from "./fts5.js";

const metadata = new MetadataIndex(workerData);
const fulltext = new Fts5Index(workerData, metadata);
let isScanning = true;
parentPort?.once("message", () => {
  isScanning = false;
});
while (isScanning) await fulltext.catchUp().then(() => sleep(20));
await fulltext.catchUp();
for (const { db } of [fulltext, metadata]) db.sqlite.close();
