import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { change, me, toast, useAnswer } from "../answers.js";
import type { Output } from "../api.js";
import { mayLeave } from "../drafts.js";
import { Actions } from "../note/actions.js";
import { Editor } from "../note/editor.js";
import { Segments } from "../parts/controls.js";
import { Byline, NoteLink, Replacements } from "../parts/labels.js";
import { Panel } from "../parts/layout.js";
import { More, pagesOf } from "../parts/more.js";
import { NoModel } from "../parts/no-model.js";
import { Sentence } from "../parts/sentence.js";
import { servedText } from "../parts/served.js";
import { Loaded } from "../parts/states.js";
import { hrefOf, type Params, setParams } from "../route.js";

type Listed = Output<"lessons">["lessons"][number];

const PAGE = 20;
const MOST = 500;
const SHOWN: [string, string][] = [
  ["", "all"],
  ["rules", "rules"],
  ["lessons", "lessons"],
];

export function Lessons({ project, params }: { project: string; params: Params }): VNode {
  const { show = "" } = params;
  const limit = Math.min(MOST, pagesOf(params, "lessons") * PAGE);
  const answer = useAnswer("lessons", { project, limit, rules: show ? show === "rules" : undefined });
  const counts = useAnswer("recalled", { project, counts: true }).data;
  const modelUse = useAnswer("modelUse", me.use()?.seesAll ? {} : undefined).data;
  return (
    <Panel title="Rules and lessons" aside={<small class="muted">{answer.data?.total.toLocaleString()}</small>}>
      <div class="lesson-tools">
        <Segments
          label="Show"
          options={SHOWN}
          value={show}
          onChoose={(show) => mayLeave() && setParams({ show, lessons: undefined })}
        />
        <a href={hrefOf("search", { project, tier: "working" })}>Search them</a>
      </div>
      <Loaded answer={answer}>
        {({ lessons, total }) => (
          <>
            {total === 0 && <p class="muted">None yet. What was said in its sessions is still found by search.</p>}
            {lessons.map((lesson) => (
              <Lesson key={lesson.id} lesson={lesson} counts={counts} />
            ))}
            {limit < Math.min(total, MOST) && <More name="lessons" />}
          </>
        )}
      </Loaded>
      {modelUse?.isReading === false && <NoModel />}
    </Panel>
  );
}

function Lesson({ lesson, counts }: { lesson: Listed; counts?: Output<"recalled"> }): VNode {
  const { id, title, kind, statement, isRule, project, createdAt, mayChange } = lesson;
  const [isEditing, setEditing] = useState(false);
  const whole = useAnswer("note", isEditing ? { id } : undefined);
  const served = counts && servedText(id, counts);
  const offerUndo = (): void =>
    toast.set({ text: "Forgotten.", undo: () => change("revive", { id }, "It is back in recall.") });
  return (
    <article class="entry lesson">
      <h3>
        <NoteLink id={id} title={title} />
      </h3>
      <Byline of={{ kind: isRule ? undefined : kind }} time={createdAt}>
        {isRule && <b>{project ? "rule" : "rule for every project"}</b>}
        {counts && <span title="In the last 30 days">{served ? `served ${served}` : "not served lately"}</span>}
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
