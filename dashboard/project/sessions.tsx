import type { VNode } from "preact";
import { useAnswer } from "../answers.js";
import { shortDate } from "../format.js";
import { NoteLink, NoteLinks } from "../parts/labels.js";
import { Panel } from "../parts/layout.js";
import { More } from "../parts/more.js";
import { Sentence } from "../parts/sentence.js";
import { Loaded } from "../parts/states.js";
import { hrefOf } from "../route.js";

const OPEN_SESSIONS = 4;
const PAGE = 20;
const MOST = 200;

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
              {sessions.length > 0 ? "A later session may have finished these." : "Nothing, in the latest sessions."}
            </small>
          </>
        )}
      </Loaded>
    </Panel>
  );
}

export function Sessions({ project, pages }: { project: string; pages: number }): VNode {
  const limit = Math.min(MOST, pages * PAGE);
  return (
    <Panel title="Sessions">
      <Loaded answer={useAnswer("log", { project, limit })}>
        {({ sessions, hasMore }) => (
          <>
            {sessions.length === 0 && <p class="muted">None has been digested yet.</p>}
            <NoteLinks
              notes={sessions.map(({ id, title, ended }) => ({ id, title, tier: "session", createdAt: ended }))}
            />
            {hasMore && limit < MOST && <More name="sessions" />}
            {hasMore && limit === MOST && (
              <a href={hrefOf("timeline", { project, tier: "session" })}>The timeline has them all</a>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
