import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Note } from "../api.js";
import { dateText } from "../format.js";
import { Byline, Reasons } from "../parts/labels.js";
import { Panel } from "../parts/layout.js";
import { Sentence } from "../parts/sentence.js";
import { hrefOf } from "../route.js";

type Step = Note["provenance"][number];

const FIRST_STEPS = 7;

/** The chain from a note down to the transcript turns that it rests on. */
export function Provenance({ steps }: { steps: Step[] }): VNode {
  const [shown, setShown] = useState(FIRST_STEPS);
  return (
    <Panel title="Why it is here">
      <ol class="chain">
        {steps.slice(0, shown).map((step, place) => (
          <Link key={place} {...step} />
        ))}
      </ol>
      {steps.length > shown && (
        <button type="button" class="more" onClick={() => setShown(steps.length)}>
          Show all {steps.length - 1} sources
        </button>
      )}
    </Panel>
  );
}

function Link({ depth, note, title, tier, written, reasons, remarks, citations, transcript, missing }: Step): VNode {
  return (
    <li data-tier={tier} style={{ "--depth": depth }}>
      {depth === 0 ? (
        <b>This note</b>
      ) : (
        <a href={hrefOf("note", { id: note, line: citations[0]?.line.toString() })}>
          <Sentence text={title} />
        </a>
      )}
      <Byline of={{ tier }}>
        <span>{written ? `written by ${written.actor}, ${dateText(written.time)}` : "found on disk"}</span>
        {remarks.map((remark) => (
          <span key={remark}>{remark}</span>
        ))}
      </Byline>
      {reasons.length > 0 && <Reasons reasons={reasons} />}
      {citations.map(({ line, text, turn, isTranscriptKept }) => (
        <blockquote key={line}>
          <Sentence text={text} />
          <cite>
            {turn === undefined ? `line ${line}` : `turn ${turn} of the transcript`}
            {isTranscriptKept === false && ", which its agent has since deleted"}
          </cite>
        </blockquote>
      ))}
      {transcript && <small class="path">{transcript}</small>}
      {missing.length > 0 && <small class="flag">Sources not found: {missing.join(", ")}</small>}
    </li>
  );
}
