import { resolve } from "node:path";
import type { z } from "zod";
import { callerFor } from "./access/authentication.js";
import { narrowed } from "./access/caller.js";
import { openIndexes } from "./indexers/indexes.js";
import { OPERATIONS, type Operations } from "./mcp/operations.js";
import { usesRecorded } from "./memory/feedback.js";
import { scopeInput } from "./memory/inputs.js";
import { type Operation, perform, type Session } from "./memory/operation.js";
import { FOLDER_VARIABLE } from "./notes/agents.js";
import { parseInput } from "./notes/inputs.js";
import type { Environment } from "./notes/paths.js";
import type { Scope } from "./notes/scope.js";
import { loadSettings } from "./notes/settings/load.js";
import { type Log, openLog } from "./services/log.js";
import { upkeep } from "./services/upkeep.js";

export type { Memory } from "./memory/memory.js";
export { type ErrorCode, StillroomError } from "./notes/errors.js";
export type { Scope };

export interface StillroomOptions {
  /** Keep everything below this folder, as if it were HOME. Default: the user's own memory. */
  home?: string;
  /** Default: this process's. */
  env?: Environment;
  /** Every call is narrowed to this. */
  scope?: Scope;
  /** Act as the holder of this token. */
  token?: string;
  /** False starts no background work. Each call then looks for edits itself, and only `embed` makes vectors. */
  watch?: boolean;
  /** Also run the jobs on their schedule. */
  jobs?: boolean;
  /** For what goes wrong in the background. Default: stderr. */
  log?: Log;
}

export type Input<Name extends keyof Operations> = z.input<Operations[Name]["input"]>;
export type Result<Name extends keyof Operations> = z.output<Operations[Name]["output"]>;

type Methods = {
  [Name in keyof Operations]: (
    ...input: object extends Input<Name> ? [input?: Input<Name>] : [input: Input<Name>]
  ) => Promise<Result<Name>>;
};

export interface Stillroom extends Methods {
  /** Resolves when every note so far can be found by meaning. */
  embed(): Promise<void>;
  /** Waits for calls under way, and stops the background work, which would keep the process alive. */
  close(): Promise<void>;
}

/** Every operation of the API, in this process. Services may run on the same memory at the same time. */
export async function openStillroom(options: StillroomOptions = {}): Promise<Stillroom> {
  const { home, env = process.env, token, watch = true, log = { ...openLog(), info() {} } } = options;
  const scope = parseInput(scopeInput.strict(), options.scope ?? {});
  const settings = loadSettings(home === undefined ? env : isolated(env, home));
  await callerFor(settings, token);
  const indexes = openIndexes(settings);
  const look = (): Promise<unknown> => indexes.guarded(() => indexes.refresh());
  await look().catch(async (error: unknown) => {
    await indexes.close();
    throw error;
  });

  const stopping = new AbortController();
  const keeps = [
    ...(watch ? (["metadata", "fulltext", "semantic"] as const) : []),
    ...(options.jobs ? (["scheduler"] as const) : []),
  ];
  const working = keeps.length > 0 && upkeep(indexes, keeps, { signal: stopping.signal, log });
  const underWay = new Set<Promise<unknown>>();

  async function run(operation: Operation, input: unknown = {}): Promise<unknown> {
    if (stopping.signal.aborted) throw new Error("This Stillroom was closed.");
    if (!watch) await look();
    const session: Session = { indexes, caller: await callerFor(indexes.settings, token) };
    // As JSON, so that a Date or an undefined is just what it would be over HTTP.
    return perform(operation, narrowed(session, scope), JSON.parse(JSON.stringify(input)));
  }
  const methodOf = (operation: Operation) => (input?: unknown) => {
    const call = run(operation, input).finally(() => underWay.delete(call));
    underWay.add(call);
    return call;
  };
  const methods = Object.entries<Operation>(OPERATIONS).map(([name, operation]) => [name, methodOf(operation)]);
  return {
    ...(Object.fromEntries(methods) as Methods),
    async embed() {
      await indexes.guarded(() => indexes.semantic.catchUp());
    },
    async close() {
      if (stopping.signal.aborted) return;
      stopping.abort();
      await Promise.allSettled([working, ...underWay]);
      await usesRecorded();
      await indexes.close();
    },
  };
}

/** Leaves out the variables that would move a folder out of HOME. */
function isolated(env: Environment, home: string): Environment {
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !FOLDER_VARIABLE.test(name))),
    HOME: resolve(home),
  };
}
