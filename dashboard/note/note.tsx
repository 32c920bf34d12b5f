import type { ComponentChildren, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { change, useAnswer } from "../answers.js";
import type { Note } from "../api.js";
import { hasDraft } from "../drafts.js";
import { counted } from "../format.js";
import { Action, Segments } from "../parts/controls.js";
import { Byline, NoteLink } from "../parts/labels.js";
import { Heading } from "../parts/layout.js";
import { Markdown } from "../parts/markdown.js";
import { Empty, Loaded, Notice } from "../parts/states.js";
import { type Params, route, setParams } from "../route.js";
import { Actions } from "./actions.js";
import { Dialogue } from "./dialogue.js";
import { Editor } from "./editor.js";
import { Provenance } from "./provenance.js";
import { Related } from "./related.js";
import { Versions } from "./versions.js";

export function NoteView({ id, params }: { id: string; params: Params }): VNode {
  const answer = useAnswer("note", { id });
  const [wasForgotten, setForgotten] = useState(false);
  // A correction stays in its field even if the note has gone.
  if (answer.error?.code !== "not_found" || hasDraft()) {
    return (
      <Loaded answer={answer}>
        {(note) => <Page note={note} params={params} onForgotten={() => setForgotten(true)} />}
      </Loaded>
    );
  }
  return wasForgotten ? (
    <Empty icon="forget" title="Forgotten">
      <p>It has left recall, along with the lines that repeat it.</p>
      <Action run={() => change("revive", { id }, "It is back in recall.")}>Undo</Action>
    </Empty>
  ) : (
    <Empty icon="search" title="There is no such note">
      It may have been forgotten, or have expired.
    </Empty>
  );
}

function Page({ note, params, onForgotten }: { note: Note; params: Params; onForgotten(): void }): VNode {
  const [isEditing, setEditing] = useState(false);
  return (
    <>
      <Heading title={note.title} lead={<Byline of={note} time={note.createdAt} />}>
        {note.mayChange && !isEditing && (
          <Actions note={note} onEdit={() => setEditing(true)} onForgotten={onForgotten} />
        )}
      </Heading>
      <div class="note">
        <div class="stack">
          <Warnings note={note} />
          <article class="card sheet">
            {isEditing ? (
              <Editor note={note} onClose={() => setEditing(false)} />
            ) : (
              <Tabs note={note} params={params} />
            )}
          </article>
          <Provenance steps={note.provenance} />
        </div>
        <Related note={note} />
      </div>
    </>
  );
}

function Tabs({ note, params }: { note: Note; params: Params }): VNode {
  const isDigest = note.tier === "session" && "session_id" in note.frontmatter;
  const tabs = [...(isDigest ? ["dialogue"] : []), "note", "versions"];
  const [tab = "note"] = [...tabs.filter((name) => name === params.tab), ...tabs];
  const dialogue = useAnswer("dialogue", isDigest ? { id: note.id } : undefined);
  const query = params.q;
  return (
    <>
      <Segments
        label="Show"
        options={tabs.map((name) => [name, name])}
        value={tab}
        onChoose={(tab) => setParams({ tab })}
      />
      {tab === "dialogue" && (
        <Loaded answer={dialogue}>
          {({ lines }) => (
            <AtBestMatch query={query} line={Number(params.line)}>
              <Dialogue lines={lines} query={query} />
            </AtBestMatch>
          )}
        </Loaded>
      )}
      {tab === "note" && (
        <AtBestMatch query={query}>
          <Markdown text={note.text} title={note.title} links={note.links} query={query} />
        </AtBestMatch>
      )}
      {tab === "versions" && <Versions note={note} />}
    </>
  );
}

/** The reader starts at the line that a lesson cites or, coming from a search, at the block with the most of its words. */
function AtBestMatch({ query, line, children }: { query?: string; line?: number; children: ComponentChildren }): VNode {
  const text = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (route.get().scrollY !== undefined) return;
    const cited = text.current?.querySelector(`[data-line="${line}"]`);
    if (cited) return cited.scrollIntoView({ block: "center" });
    const marksIn = (block: Element): number => block.querySelectorAll("mark").length;
    const blocks = [...(text.current?.querySelectorAll(":is(p, li, pre, tr):has(mark)") ?? [])];
    blocks.sort((a, b) => marksIn(b) - marksIn(a))[0]?.scrollIntoView({ block: "nearest" });
  }, [query, line]);
  return <div ref={text}>{children}</div>;
}

function Warnings({ note }: { note: Note }): VNode {
  const { replaces, successor, outdatedBy, status, mutedLines, problems } = note;
  const newer = successor ?? outdatedBy;
  const reason = successor ? "Superseded, and out of recall." : "Possibly outdated: a newer note says otherwise.";
  return (
    <>
      {newer && (
        <Notice tone="warn" text={reason}>
          <NoteLink {...newer} />
        </Notice>
      )}
      {replaces.slice(0, 1).map((older) => (
        <Notice key={older.id} text="It replaces an earlier note.">
          <NoteLink {...older} />
        </Notice>
      ))}
      {status === "expired" && <Notice tone="warn" text="It is past its expiry, and will move to the archive." />}
      {mutedLines > 0 && <Notice text={`Forgotten, and left out here: ${counted(mutedLines, "line")}.`} />}
      {problems.map((problem) => (
        <Notice key={problem} tone="warn" text={problem} />
      ))}
    </>
  );
}
