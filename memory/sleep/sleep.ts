import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { z } from "zod";
import { narrowed, narrowedToWrite, reaches, seesAll, tokenOf } from "../../access/caller.js";
import { StillroomError } from "../../notes/errors.js";
import { isLocked } from "../../notes/lock.js";
import { scopeKeyOf } from "../../notes/scope.js";
import { JOB_NAMES } from "../../schedules/jobs.js";
import {
  INTERRUPTED,
  isOver,
  type QueuedRun,
  queuedRunSchema,
  RUN_STATUSES,
  readRun,
  readRuns,
  requestCancel,
  saveRun,
  WORKER_LOCK,
} from "../../schedules/queue.js";
import { wakeWorker } from "../../schedules/wake.js";
import { keyInput, limitInput, offsetInput, scopeInput } from "../inputs.js";
import { defineOperation, type Session } from "../operation.js";
import { openScreen } from "../screen.js";

const MAX_WAITING = 10;
const POLL_MS = 50;

const waitInput = z.number().min(0).max(50).default(0).describe("Wait up to this long for the run to end.");
const runInput = z.object({ id: keyInput.describe("The run's id, from `sleep` or `sleeps`."), ...scopeInput.shape });

const sleepInput = z.object({
  ...scopeInput.shape,
  jobs: z.array(z.enum(JOB_NAMES)).min(1).max(JOB_NAMES.length).default(JOB_NAMES).describe("Which jobs to run."),
  dryRun: z.boolean().default(false).describe("Say what would be done, and change nothing."),
  maxTokens: z.int().min(0).optional().describe("Lowers what a language model may spend on the run."),
  reflect: z.boolean().optional().describe("False: no model looks for insights and procedures."),
  labels: z
    .record(keyInput, z.string().max(32_768))
    .refine((labels) => JSON.stringify(labels).length <= 65_536, "give at most 64 KB")
    .default({})
    .describe("Kept with the run, for your own use."),
  waitSeconds: waitInput,
});

export const sleep = defineOperation({
  summary:
    "Run the jobs for one scope in the background: promote, reflect, distil and expire. Returns the run at once.",
  access: "write",
  input: sleepInput,
  output: queuedRunSchema,
  run: (session, input) => startSleep(session, input),
});

/** With `dialect`, the run ends with that dialect's `finishSleep`. */
export async function startSleep(
  outer: Session,
  input: z.output<typeof sleepInput>,
  dialect?: string,
): Promise<QueuedRun> {
  const session = narrowedToWrite(outer, input);
  const { settings } = session.indexes;
  const { scope } = session.caller;
  if (!reaches(session.caller, scope)) throw new StillroomError("forbidden", "This token must name a scope to run in.");
  const screen = await openScreen(settings);
  screen.check(scope);
  const waiting = (await runsFor(session)).filter((run) => !isOver(run) && scopeKeyOf(run.scope) === scopeKeyOf(scope));
  if (waiting.length >= MAX_WAITING)
    throw new StillroomError(
      "rate_limited",
      `${MAX_WAITING} runs for this scope have yet to end. Wait, or cancel some.`,
    );
  const id = randomUUID();
  await saveRun(settings.paths, {
    id,
    status: "pending",
    scope,
    jobs: JOB_NAMES.filter((job) => input.jobs.includes(job)),
    dryRun: input.dryRun,
    maxTokens: input.maxTokens,
    reflect: input.reflect,
    labels: Object.fromEntries(Object.entries(input.labels).map(([key, text]) => [screen.key(key), screen.text(text)])),
    created: new Date().toISOString(),
    reports: [],
    actions: [],
    followUp: dialect === undefined ? undefined : { dialect, caller: tokenOf(session.caller) },
  });
  return awaited(session, id, input.waitSeconds);
}

export const sleepStatus = defineOperation({
  summary: "How a run that `sleep` started stands, and what it did.",
  access: "read",
  input: runInput.extend({ waitSeconds: waitInput }),
  output: queuedRunSchema,
  run: (session, input) => awaited(narrowed(session, input), input.id, input.waitSeconds),
});

export const sleeps = defineOperation({
  summary: "List the runs that `sleep` started, newest first.",
  access: "read",
  input: z.object({
    status: z.enum(RUN_STATUSES).optional().describe("Only runs in this state."),
    ...scopeInput.shape,
    limit: limitInput(50, 500),
    offset: offsetInput,
  }),
  output: z.object({ runs: z.array(queuedRunSchema.omit({ actions: true })), total: z.int() }),
  async run(session, { status, limit, offset, ...scope }) {
    const runs = (await runsFor(narrowed(session, scope))).filter((run) => !status || run.status === status);
    if (runs.some((run) => run.status === "pending")) await wakeWorker(session.indexes.settings);
    return { runs: runs.slice(offset, offset + limit).map(({ actions: _, ...run }) => run), total: runs.length };
  },
});

export const cancelSleep = defineOperation({
  summary:
    "Cancel a run. A pending one never starts, a running one stops at its next safe point, and an ended one stays.",
  access: "write",
  input: runInput,
  output: queuedRunSchema,
  async run(outer, input) {
    const session = narrowedToWrite(outer, input);
    const run = await runFor(session, input.id);
    if (!isOver(run) && !run.cancelRequested) await requestCancel(session.indexes.settings.paths, run.id);
    return runFor(session, run.id);
  },
});

async function awaited(session: Session, id: string, seconds: number): Promise<QueuedRun> {
  const deadline = Date.now() + seconds * 1000;
  let run = await runFor(session, id);
  if (run.status === "pending") await wakeWorker(session.indexes.settings);
  while (!isOver(run) && Date.now() < deadline) {
    await pause(POLL_MS);
    run = await runFor(session, id);
  }
  return run;
}

async function runFor(session: Session, id: string): Promise<QueuedRun> {
  const run = await readRun(session.indexes.settings.paths, id);
  if (run && reaches(session.caller, run.scope)) return asShown(session, run);
  throw new StillroomError("not_found", "There is no such run.", { field: "id" });
}

async function runsFor(session: Session): Promise<QueuedRun[]> {
  const runs = (await readRuns(session.indexes.settings.paths)).filter(({ scope }) => reaches(session.caller, scope));
  return Promise.all(runs.map((run) => asShown(session, run)));
}

/** Problems name files in any scope, and jobs weigh one session's events with others', so a token is told less. */
async function asShown({ indexes, caller }: Session, stored: QueuedRun): Promise<QueuedRun> {
  const { paths } = indexes.settings;
  let run = { ...stored, followUp: undefined };
  if (run.status === "running" && !isLocked(paths, WORKER_LOCK)) {
    // It may have ended between the reading and the look at the lock.
    run = { ...run, ...(await readRun(paths, run.id)), followUp: undefined };
    if (run.status === "running") run = { ...run, status: "failed", error: INTERRUPTED };
  }
  const token = tokenOf(caller);
  if (seesAll(token)) return run;
  const message = "A job failed. The owner of this memory can see why.";
  const isOneSession = token.scope.session !== undefined;
  const reports = run.reports.map((report) => ({
    ...report,
    counts: isOneSession ? {} : report.counts,
    problems: [],
    error: report.error && { code: report.error.code, message },
  }));
  const error = run.error === INTERRUPTED ? run.error : run.error && message;
  return { ...run, reports, error, actions: isOneSession ? [] : run.actions };
}
