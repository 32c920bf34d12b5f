import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { AgentName } from "../../notes/agents.js";
import { unlessMissing } from "../../notes/errors.js";
import type { Paths } from "../../notes/paths.js";
import { fingerprint } from "../../notes/text.js";
import { readExactly } from "../edit/text-file.js";
import type { Agent } from "./agents.js";
import { filesOf } from "./entries.js";

/** What was there before connecting, which the files no longer show. It holds none of the user's settings. */
const receiptSchema = z.object({
  made: z.array(z.string()).default([]),
  /** By the path of each settings file. */
  containers: z.record(z.string(), z.record(z.string(), z.string())).default({}),
});

export type Receipt = z.output<typeof receiptSchema>;

/** Stillroom's own files for one agent in one folder. */
export interface Connection {
  receipt: Receipt;
  receiptPath: string;
  variablesPath: string;
}

/**
 * One agent may be connected in several folders, as for two accounts. Each needs its own variables, since Node refuses to
 * start once an `--env-file` is gone. The first has the plain name, and the others add a hash of their folder.
 */
export async function connectionOf(paths: Paths, name: AgentName, agent: Agent): Promise<Connection> {
  const files = filesOf(agent, []).map(({ path }) => path);
  const plain = join(paths.connections, name);
  const hashed = `${plain}.${fingerprint(paths.agents[name].own)}`;
  const taken = Object.keys((await readReceipt(`${plain}.json`)).containers);
  const isAnothers = taken.length > 0 && !taken.some((path) => files.includes(path));
  const stem = isAnothers || existsSync(`${hashed}.json`) ? hashed : plain;
  return { receipt: await readReceipt(`${stem}.json`), receiptPath: `${stem}.json`, variablesPath: `${stem}.env` };
}

export async function allReceipts(paths: Paths): Promise<Receipt[]> {
  const names = (await unlessMissing(readdir(paths.connections))) ?? [];
  const receipts = names.filter((name) => name.endsWith(".json"));
  return Promise.all(receipts.map((name) => readReceipt(join(paths.connections, name))));
}

/** With none, every container that only held Stillroom's entries is removed, and no file. */
async function readReceipt(path: string): Promise<Receipt> {
  const text = await readExactly(path);
  try {
    return receiptSchema.parse(JSON.parse(text ?? "{}"));
  } catch {
    return { made: [], containers: {} };
  }
}
