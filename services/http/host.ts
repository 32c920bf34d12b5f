import type { Hono } from "hono";
import type { Indexes } from "../../indexers/indexes.js";
import type { Session } from "../../memory/operation.js";
import type { Log } from "../log.js";

/** What the servers of one process share. */
export interface Host {
  indexes: Indexes;
  log: Log;
  /** The key in this process's address file. */
  key: string;
}

export type App = Hono<{ Variables: { session: Session } }>;
