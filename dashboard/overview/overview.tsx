import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { LIVE, useAnswer } from "../answers.js";
import type { Output } from "../api.js";
import { counted, dateText } from "../format.js";
import { Segments } from "../parts/controls.js";
import { Heading, Panel } from "../parts/layout.js";
import { Command } from "../parts/sentence.js";
import { Loaded } from "../parts/states.js";
import type { Waiting } from "../review/waiting.js";
import { Activity } from "./activity.js";
import { Attention } from "./attention.js";
import { Flow } from "./flow.js";
import { Lately, ModelUse } from "./lately.js";
import { Upkeep } from "./upkeep.js";

const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
const DAY_MS = 86_400_000;
const SPANS: [string, string][] = [
  ["30", "30 days"],
  ["90", "90 days"],
  ["365", "Year"],
];

export function Overview({ waiting }: { waiting: Waiting }): VNode {
  const [days, setDays] = useState("30");
  const overview = useAnswer("overview", { days: Number(days), timeZone }, LIVE);
  const status = useAnswer("status", {}, LIVE);
  // Notes are dated by their sessions, so a history that was just read in may have none in the last month.
  const newest = overview.data?.lastActivity;
  useEffect(() => {
    const ageDays = newest ? (Date.now() - Date.parse(newest)) / DAY_MS : 0;
    if (ageDays > Number(days) - 1) setDays(SPANS.find(([span]) => ageDays < Number(span) - 1)?.[0] ?? days);
  }, [newest]);
  return (
    <>
      <Heading title="Overview" lead={overview.data ? summaryOf(overview.data) : "\u00a0"} />
      <Loaded answer={overview}>
        {({ notes, tiers, activity }) => (
          <div class="overview">
            <Flow tiers={tiers} status={status.data} />
            <div class="pair">
              {notes === 0 ? (
                <FirstSteps />
              ) : (
                <Panel
                  title="New notes"
                  aside={<Segments label="Span" options={SPANS} value={days} onChoose={setDays} />}
                >
                  <Activity days={activity} />
                </Panel>
              )}
              <Attention waiting={waiting} status={status} />
            </div>
            <div class="pair uneven">
              <Lately />
              {status.data && <ModelUse />}
            </div>
            {status.error?.code === "forbidden" && (
              <p class="muted">Jobs, indexes and the archive are shown only to a token that sees every note.</p>
            )}
            {status.data && !status.error && <Upkeep status={status.data} />}
          </div>
        )}
      </Loaded>
    </>
  );
}

function summaryOf({ notes, superseded, forgotten, lastActivity }: Output<"overview">): string {
  if (!lastActivity) return "Nothing is remembered yet.";
  const retired = Object.entries({ superseded, forgotten })
    .filter(([, count]) => count > 0)
    .map(([state, count]) => `${count.toLocaleString()} ${state}`);
  const rest = retired.length > 0 ? ` Out of recall: ${retired.join(" and ")}.` : "";
  return `${counted(notes, "note")} in recall, the newest from ${dateText(lastActivity)}.${rest}`;
}

function FirstSteps(): VNode {
  return (
    <Panel title="Three ways to start">
      <ol class="first-steps">
        <li>
          Connect an agent, and its sessions become notes <Command args="connect claude-code" />
        </li>
        <li>
          Tell it something <Command args='remember "Backups run at 02:30"' />
        </li>
        <li>
          Index the notes that you already have <Command args="collection add ~/notes" />
        </li>
      </ol>
    </Panel>
  );
}
