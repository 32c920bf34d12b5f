import { routePath } from "hono/route";
import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { seesAll } from "../../access/caller.js";
import { authorised, type Session } from "../../memory/operation.js";
import { type Status, status } from "../../memory/status.js";
import { StillroomError } from "../../notes/errors.js";
import type { App } from "./host.js";

const BUCKET_SECONDS = [0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];

/**
 * Counts and times every request of an app from here on, and returns what answers `/metrics`. A label is a route's
 * pattern or the name of a tier, index or job, never anything that a caller sent or a note says.
 */
export function measure(app: App): (session: Session) => Promise<Response> {
  const registry = new Registry();
  const registers = [registry];
  const labelNames = ["method", "route", "status"];
  const requests = new Counter({ name: "stillroom_requests_total", help: "Requests answered.", labelNames, registers });
  const latency = new Histogram({
    name: "stillroom_request_duration_seconds",
    help: "Time until the reply began.",
    labelNames: ["route"],
    buckets: BUCKET_SECONDS,
    registers,
  });
  app.use(async (context, next) => {
    const stop = latency.startTimer();
    await next();
    const route = routePath(context, -1);
    stop({ route });
    requests.inc({ method: context.req.method, route, status: context.res.status });
  });
  return async (session) => {
    if (!seesAll(session.caller))
      throw new StillroomError("forbidden", "Only a token that sees every note may read metrics.");
    const all = Registry.merge([registry, gaugesOf(await authorised(status, session, {}))]);
    return new Response(await all.metrics(), { headers: { "content-type": registry.contentType } });
  };
}

function gaugesOf({ notes, tiers, indexes, jobs, archive }: Status): Registry {
  const registry = new Registry();
  const gauge = (name: string, help: string, label: string, values: [string, number | undefined][]): void => {
    const metric = new Gauge({ name: `stillroom_${name}`, help, labelNames: [label], registers: [registry] });
    for (const [key, value] of values) if (value !== undefined) metric.labels(key).set(value);
  };
  const byJob = (value: (job: Status["jobs"][number]) => number | undefined): [string, number | undefined][] =>
    jobs.map((one) => [one.job, value(one)]);
  // A note may state any tier, and its words stay out of the labels.
  const known = ["session", "working", "distilled"].map((tier): [string, number] => [tier, tiers[tier] ?? 0]);
  const other = known.reduce((left, [, count]) => left - count, notes);
  gauge("notes", "Notes in the index.", "tier", [...known, ["other", other]]);
  gauge(
    "index_lag_notes",
    "Changed notes that an index has yet to take in.",
    "index",
    indexes.map(({ name, lag }) => [name, lag]),
  );
  gauge("archive_versions", "Versions of notes that are kept.", "place", [
    ["archive", archive.versions],
    ["spool", archive.spooled],
  ]);
  gauge(
    "job_failing",
    "1 if the job's latest run failed.",
    "job",
    byJob(({ failing }) => Number(failing)),
  );
  gauge(
    "job_last_success_timestamp_seconds",
    "When its last good run began.",
    "job",
    byJob(({ lastSuccess }) => lastSuccess && Date.parse(lastSuccess.started) / 1000),
  );
  gauge(
    "job_duration_seconds",
    "How long its last good run took.",
    "job",
    byJob(
      ({ lastSuccess }) => lastSuccess && (Date.parse(lastSuccess.finished) - Date.parse(lastSuccess.started)) / 1000,
    ),
  );
  return registry;
}
