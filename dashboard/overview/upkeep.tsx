import type { VNode } from "preact";
import type { Output } from "../api.js";
import { counted, sizeText } from "../format.js";
import { When } from "../parts/labels.js";
import { Facts, Panel } from "../parts/layout.js";
import { Message } from "../parts/sentence.js";

type Status = Output<"status">;

const INDEX_NAMES = { metadata: "Metadata", fts5: "Full text", opensearch: "OpenSearch", semantic: "Semantic" };

/** The machinery: jobs, indexes and the archive. */
export function Upkeep({ status }: { status: Status }): VNode {
  const { jobs, indexes, archive, scheduling, watching } = status;
  const lags = indexes.map(({ name, lag, problem }) => [INDEX_NAMES[name], lagOf(lag, problem)]);
  return (
    <div class="pair">
      <Panel title="Jobs" aside={lamp(scheduling ? "good" : "warn", scheduling ? "On schedule" : "No scheduler")}>
        <table class="jobs">
          <thead>
            <tr>
              <th>Job</th>
              <th>Last run</th>
              <th>What it did</th>
              <th>Next run</th>
            </tr>
          </thead>
          <tbody>
            {jobs.map((job) => (
              <Job key={job.job} {...job} />
            ))}
          </tbody>
        </table>
      </Panel>
      <div class="stack">
        <Panel title="Indexes" aside={!watching && lamp("warn", "Not watching files")}>
          <Facts of={Object.fromEntries(lags)} />
        </Panel>
        <Panel title="Archive" aside={verdictOn(archive)}>
          <Facts
            of={{
              Holds: `${counted(archive.versions, "version")} of ${counted(archive.files, "file")}, ${sizeText(archive.bytes)}`,
              Updated: archive.updated ? <When time={archive.updated} /> : "never",
              Waiting: archive.spooled > 0 && `${counted(archive.spooled, "version")} in the spool`,
              Verified: archive.verified && <When time={archive.verified.time} />,
            }}
          />
        </Panel>
      </div>
    </div>
  );
}

function Job({ job, lastSuccess, lastFailure, failing, missed, nextRun, schedule }: Status["jobs"][number]): VNode {
  const last = failing ? lastFailure : lastSuccess;
  const done = Object.entries(last?.counts ?? {})
    .filter(([, count]) => count > 0)
    .map(([what, count]) => `${count.toLocaleString()} ${what}`);
  return (
    <tr>
      <th scope="row">{lamp(failing ? "bad" : missed ? "warn" : last ? "good" : "off", job)}</th>
      <td>{last ? <When time={last.started} /> : "never"}</td>
      <td class="muted">{last && <Message text={last.error?.message ?? (done.join(", ") || "nothing to do")} />}</td>
      <td title={schedule}>{missed ? "due now" : nextRun ? <When time={nextRun} /> : "turned off"}</td>
    </tr>
  );
}

function lagOf(lag: number, problem?: string): VNode {
  if (problem) return lamp("bad", "Unavailable");
  return lag > 0 ? lamp("warn", `${counted(lag, "note")} behind`) : lamp("good", "Up to date");
}

function verdictOn({ verified }: Status["archive"]): VNode {
  if (!verified) return lamp("off", "Not verified yet");
  return verified.problems > 0 ? lamp("bad", counted(verified.problems, "problem")) : lamp("good", "Intact");
}

function lamp(tone: "good" | "warn" | "bad" | "off", text: string): VNode {
  return <span class={`lamp ${tone}`}>{text}</span>;
}
