import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { change, toast, useAnswer } from "../answers.js";
import type { Output } from "../api.js";
import { counted } from "../format.js";
import { Actions } from "../note/actions.js";
import { Editor } from "../note/editor.js";
import { Byline, NoteLink, Replacements } from "../parts/labels.js";
import { Panel } from "../parts/layout.js";
import { More } from "../parts/more.js";
import { Sentence } from "../parts/sentence.js";
import { Loaded } from "../parts/states.js";

type Listed = Output<"lessons">["lessons"][number];

const PAGE = 20;
const MOST = 500;

export function Lessons({ project, pages }: { project: string; pages: number }): VNode {
  const limit = Math.min(MOST, pages * PAGE);
  const answer = useAnswer("lessons", { project, limit });
  const timesServed = useAnswer("recalled", { project, counts: true }).data?.timesServed;
  return (
    <Panel title="Rules and lessons" aside={<small class="muted">{answer.data?.total.toLocaleString()}</small>}>
      <Loaded answer={answer}>
        {({ lessons, total }) => (
          <>
            {total === 0 && <p class="muted">None yet. What was said in its sessions is still found by search.</p>}
            {lessons.map((lesson) => (
              <Lesson key={lesson.id} lesson={lesson} times={timesServed && (timesServed[lesson.id] ?? 0)} />
            ))}
            {limit < Math.min(total, MOST) && <More name="lessons" />}
          </>
        )}
      </Loaded>
    </Panel>
  );
}

/** `times` is the number of sessions that it was served to, once that is known. */
function Lesson({ lesson, times }: { lesson: Listed; times?: number }): VNode {
  const { id, title, kind, statement, isRule, project, createdAt, mayChange } = lesson;
  const [isEditing, setEditing] = useState(false);
  const whole = useAnswer("note", isEditing ? { id } : undefined);
  const offerUndo = (): void =>
    toast.set({ text: "Forgotten.", undo: () => change("revive", { id }, "It is back in recall.") });
  return (
    <article class="entry lesson">
      <h3>
        <NoteLink id={id} title={title} />
      </h3>
      <Byline of={{ kind: isRule ? undefined : kind }} time={createdAt}>
        {isRule && <b>{project ? "rule" : "rule for every project"}</b>}
        {times !== undefined && (
          <span title="In the last 30 days">
            {times > 0 ? `served to ${counted(times, "session")}` : "not served lately"}
          </span>
        )}
      </Byline>
      {isEditing ? (
        <Loaded answer={whole}>{(note) => <Editor note={note} onClose={() => setEditing(false)} />}</Loaded>
      ) : (
        <>
          {statement.replace(/\.$/, "") !== title.replace(/\.$/, "") && (
            <p>
              <Sentence text={statement} />
            </p>
          )}
          <Replacements of={lesson} />
          {mayChange && <Actions note={lesson} onEdit={() => setEditing(true)} onForgotten={offerUndo} />}
        </>
      )}
    </article>
  );
}
