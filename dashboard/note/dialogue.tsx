import type { VNode } from "preact";
import type { Output } from "../api.js";
import { dateText } from "../format.js";
import { Icon } from "../parts/icon.js";
import { NoteLink } from "../parts/labels.js";
import { Markdown } from "../parts/markdown.js";
import { Sentence } from "../parts/sentence.js";

type Line = Output<"dialogue">["lines"][number];

const SPEAKERS: Record<Line["speaker"], string> = { user: "You", agent: "Agent", pasted: "Pasted", tool: "Tool" };
const HAND_OVER: Partial<Record<Line["section"], string>> = { goal: "Goal", result: "Result", next: "Next" };
/** A digest links to no notes. Giving none still lets its web addresses be followed. */
const NO_NOTES: [] = [];

/** A session as it was spoken, below its hand-over. The lines that lessons rest on are marked. */
export function Dialogue({ lines, query }: { lines: Line[]; query?: string }): VNode {
  const changed = lines.filter(({ section }) => section === "changed");
  const spoken = lines
    .filter(({ section }) => !HAND_OVER[section] && section !== "changed")
    .sort((a, b) => a.turn - b.turn);
  const handOver = Object.entries(HAND_OVER)
    .map(([name, label]) => ({ label, own: lines.filter(({ section }) => section === name) }))
    .filter(({ own }) => own.length > 0);
  const prose = (some: Line[]): VNode[] =>
    some.map(({ line, text }) => <Markdown key={line} text={text} query={query} links={NO_NOTES} />);
  return (
    <>
      <dl class="hand-over">
        {handOver.map(({ label, own }) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{prose(own)}</dd>
          </div>
        ))}
        {changed.length > 0 && (
          <div>
            <dt>Changed</dt>
            <dd>
              <details class="fold" open={Boolean(query)}>
                <summary>Files, commits and commands</summary>
                {prose(changed)}
              </details>
            </dd>
          </div>
        )}
      </dl>
      <ol class="dialogue">
        {spoken.map((line, place) => (
          <Said key={line.line} line={line} before={spoken[place - 1]} query={query} />
        ))}
      </ol>
    </>
  );
}

function Said({ line, before, query }: { line: Line; before?: Line; query?: string }): VNode {
  const { speaker, text, mark, about, day, lessons } = line;
  const isNewDay = before !== undefined && before.day !== day;
  return (
    <li data-line={line.line} data-speaker={speaker} class={lessons.length > 0 ? "taught" : undefined}>
      {(before?.speaker !== speaker || isNewDay) && (
        <b class="speaker">
          {SPEAKERS[speaker]}
          {isNewDay && <time dateTime={day}>{dateText(day)}</time>}
        </b>
      )}
      <div class="words">
        {mark && (
          <small class="flag">
            <Sentence text={about ? `${mark}, on: ${about}` : mark} />
          </small>
        )}
        <Markdown text={text} query={query} links={NO_NOTES} />
        {lessons.map((lesson) => (
          <p key={lesson.id} class="lesson-mark">
            <Icon name="lesson" /> <NoteLink {...lesson} />
          </p>
        ))}
      </div>
    </li>
  );
}
