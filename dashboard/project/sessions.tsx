import type { VNode } from "preact";
import { useAnswer } from "../answers.js";
import type { Output } from "../api.js";
import { shortDate } from "../format.js";
import { NoteLink, NoteLinks } from "../parts/labels.js";
import { Panel } from "../parts/layout.js";
import { More } from "../parts/more.js";
import { Sentence } from "../parts/sentence.js";
import { Loaded } from "../parts/states.js";
import { hrefOf } from "../route.js";

type Listed = Output<"timeline">["memories"][number];

const OPEN_SESSIONS = 4;
const PAGE = 30;
const MOST = 480;

export function LeftOpen({ project }: { project: string }): VNode {
  return (
    <Panel title="Left open">
      <Loaded answer={useAnswer("log", { project, open: true, limit: OPEN_SESSIONS })}>
        {({ sessions }) => (
          <>
            <ul class="left-open">
              {sessions.map(({ id, title, ended, open }) => (
                <li key={id}>
                  {open.map((text) => (
                    <p key={text}>
                      <Sentence text={text} />
                    </p>
                  ))}
                  <small class="muted">
                    <NoteLink id={id} title={title} />, {shortDate(ended)}
                  </small>
                </li>
              ))}
            </ul>
            <small class="muted">
              {sessions.length > 0 ? "Some may have been done since." : "Nothing, in the latest sessions."}
            </small>
          </>
        )}
      </Loaded>
    </Panel>
  );
}

export function Sessions({ project, pages }: { project: string; pages: number }): VNode {
  const limit = Math.min(MOST, pages * PAGE);
  const answer = useAnswer("timeline", { project, onlyProject: true, tiers: ["session"], limit, textChars: 1 });
  return (
    <Panel title="Sessions">
      <Loaded answer={answer}>
        {({ memories, nextOffset }) => (
          <>
            {memories.length === 0 && <p class="muted">None has been digested yet.</p>}
            {runsOf(memories).map((run) => (
              <Run key={run[0]?.id} sessions={run} />
            ))}
            {nextOffset !== undefined &&
              (limit < MOST ? (
                <More name="sessions" />
              ) : (
                <a href={hrefOf("timeline", { project, tier: "session" })}>The timeline has them all</a>
              ))}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

/** Neighbours that share a title, as the sessions that a script or another agent starts do. */
function runsOf(sessions: Listed[]): Listed[][] {
  const runs: Listed[][] = [];
  for (const session of sessions) {
    const run = runs.at(-1);
    if (run?.[0]?.title === session.title) run.push(session);
    else runs.push([session]);
  }
  return runs;
}

function Run({ sessions }: { sessions: Listed[] }): VNode {
  const rest = sessions.slice(1);
  return (
    <>
      <NoteLinks notes={sessions.slice(0, 1)} />
      {rest.length > 0 && (
        <details class="fold repeats">
          <summary>{rest.length} more with this title</summary>
          <NoteLinks notes={rest} />
        </details>
      )}
    </>
  );
}
