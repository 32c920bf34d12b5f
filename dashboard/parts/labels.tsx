import type { ComponentChildren, VNode } from "preact";
import type { Note } from "../api.js";
import { dateText, fromNow, instantText, shortDate } from "../format.js";
import { hrefOf, noteHref, projectHref } from "../route.js";
import { Sentence } from "./sentence.js";

export const TIERS = ["session", "working", "distilled"] as const;

/** Any element with this `data-tier` has the tier's colour as `--tier`. */
export function Tier({ name }: { name: string }): VNode {
  return (
    <span class="tier" data-tier={name}>
      {name}
    </span>
  );
}

/** The line of small print that says what a note is. */
export function Byline(props: {
  of: { tier?: string; kind?: string; project?: string };
  time?: string;
  children?: ComponentChildren;
}): VNode {
  const { tier, kind, project } = props.of;
  return (
    <div class="byline">
      {tier && <Tier name={tier} />}
      {kind && <span>{kind}</span>}
      {project && <a href={projectHref(project)}>{project}</a>}
      {props.time && <time dateTime={props.time}>{dateText(props.time)}</time>}
      {props.children}
    </div>
  );
}

export function When({ time }: { time: string }): VNode {
  return (
    <time dateTime={time} title={instantText(time)}>
      {fromNow(time)}
    </time>
  );
}

export function NoteLink({ id, title }: { id: string; title: string }): VNode {
  return (
    <a href={noteHref(id)}>
      <Sentence text={title} />
    </a>
  );
}

export function NoteLinks({
  notes,
}: {
  notes: { id: string; title: string; tier?: string; createdAt: string }[];
}): VNode {
  return (
    <ul class="note-links">
      {notes.map(({ id, title, tier, createdAt }) => (
        <li key={id} data-tier={tier}>
          <NoteLink id={id} title={title} />
          <time dateTime={createdAt}>{shortDate(createdAt)}</time>
        </li>
      ))}
    </ul>
  );
}

/** Each leads to all of its notes. */
export function Tags({ tags }: { tags: string[] }): VNode {
  return (
    <>
      {tags.map((tag) => (
        <a key={tag} href={hrefOf("timeline", { tag })}>
          #{tag}
        </a>
      ))}
    </>
  );
}

export type Replacing = Partial<Pick<Note, "replaces" | "successor" | "outdatedBy">>;

/** What a note took the place of, and what has taken its place or may have. */
export function Replacements({ of: { replaces = [], successor, outdatedBy } }: { of: Replacing }): VNode {
  const lines = [
    ...replaces.map((note) => ({ words: "Replaces", note, isWarning: false })),
    { words: "Superseded by", note: successor, isWarning: true },
    { words: "Possibly outdated by", note: successor ? undefined : outdatedBy, isWarning: true },
  ];
  return (
    <>
      {lines.map(
        ({ words, note, isWarning }) =>
          note && (
            <small key={note.id} class="replacement">
              <span class={isWarning ? "flag" : "muted"}>{words}</span> <NoteLink {...note} />
            </small>
          ),
      )}
    </>
  );
}

/** What made a score, such as `a correction +3`. */
export function Reasons({ reasons }: { reasons: string[] }): VNode {
  return (
    <ul class="chips" aria-label="Reasons">
      {reasons.map((reason) => (
        <li key={reason} class="chip">
          {reason}
        </li>
      ))}
    </ul>
  );
}
