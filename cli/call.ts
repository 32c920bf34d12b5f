import type { z } from "zod";
import type { Indexes } from "../indexers/indexes.js";
import type { Operations } from "../mcp/operations.js";
import type { Operation } from "../memory/operation.js";
import { codeOf, StillroomError } from "../notes/errors.js";
import { callRemote } from "../notes/remote.js";
import { findRemote } from "../services/remote.js";
import type { Terminal } from "./terminal.js";

const TIMEOUT_MS = 60_000;

export type Result<Name extends keyof Operations> = z.output<Operations[Name]["output"]>;

interface CallOptions {
  /** A later page or batch of one command. The first has looked through every note for changes, so this one does not. */
  isContinuation?: boolean;
  /** The input is larger than a request may be, so this machine's service is passed over. Another machine's is not. */
  isOversized?: boolean;
}

/** Calls an operation: on the running service if there is one, which is quicker, else in this process. */
export async function call<Name extends keyof Operations>(
  terminal: Terminal,
  name: Name,
  input: z.input<Operations[Name]["input"]>,
  options: CallOptions = {},
): Promise<Result<Name>> {
  const remote = findRemote(terminal.env);
  try {
    if (remote && (remote.isElsewhere || !options.isOversized))
      return (await callRemote(remote, name, input, TIMEOUT_MS)) as Result<Name>;
  } catch (error) {
    if (remote?.isElsewhere || !isStaleAddress(error)) throw error;
  }
  const [{ OPERATIONS }, { perform }, { callerFor }] = await Promise.all([
    import("../mcp/operations.js"),
    import("../memory/operation.js"),
    import("../access/authentication.js"),
  ]);
  const operation: Operation = OPERATIONS[name];
  const here = async (indexes: Indexes): Promise<unknown> =>
    perform(operation, { indexes, caller: await callerFor(indexes.settings, terminal.env.STILLROOM_TOKEN) }, input);
  return (await withCurrentIndexes(terminal, here, options)) as Result<Name>;
}

/** For a command that no server offers. It says so when STILLROOM_URL suggests that another memory was meant. */
export function onThisMachine<T>(terminal: Terminal, action: (indexes: Indexes) => Promise<T> | T): Promise<T> {
  if (terminal.env.STILLROOM_URL?.trim()) {
    terminal.say("This acts on this machine's notes only. For those at STILLROOM_URL, run it on the server.");
  }
  return withCurrentIndexes(terminal, action);
}

/** Opens the indexes for one action. Unless a service is watching the notes, it first looks for changes itself. */
async function withCurrentIndexes<T>(
  terminal: Terminal,
  action: (indexes: Indexes) => Promise<T> | T,
  { isContinuation }: CallOptions = {},
): Promise<T> {
  const [{ withIndexes }, { mendBeforeFirstScan }, { openMeter }] = await Promise.all([
    import("../indexers/indexes.js"),
    import("../store/mend-journal.js"),
    import("../services/meter.js"),
  ]);
  return withIndexes(await terminal.settings(), async (indexes) => {
    const meter = openMeter(terminal.say);
    const onBatch = (done: number, total: number): void => meter.show({ label: "Indexing notes", done, total });
    await indexes.guarded(() => mendBeforeFirstScan(indexes));
    await indexes.refreshIfRoom(indexes.isCurrent || isContinuation ? [] : undefined, { onBatch }).finally(meter.clear);
    return action(indexes);
  });
}

/** The service that left its address is gone, or another has its port. Either way nothing was done. */
function isStaleAddress(error: unknown): boolean {
  return (
    error instanceof StillroomError &&
    (error.code === "unauthorized" || codeOf(error.cause) === "ECONNREFUSED" || error.cause instanceof SyntaxError)
  );
}
