import type { VNode } from "preact";
import { change } from "../answers.js";
import type { Output } from "../api.js";
import { dateText } from "../format.js";
import { Action } from "../parts/controls.js";
import { Icon } from "../parts/icon.js";
import { Byline, Reasons } from "../parts/labels.js";
import { Sentence } from "../parts/states.js";
import { noteHref } from "../route.js";

const QUOTES = 3;

export function Candidate(candidate: Output<"review">["candidates"][number]): VNode {
  const { id, kind, scope, statement, score, reasons, evidence } = candidate;
  return (
    <article class="card decision">
      <Byline of={{ kind, project: scope.project }}>
        <span>score {score}</span>
      </Byline>
      <h2 class="statement">
        <Sentence text={statement} />
      </h2>
      {evidence.slice(-QUOTES).map(({ note, quote, day }) => (
        <p key={note + quote} class="evidence">
          <a href={noteHref(note)}>From a note of {dateText(day)}</a>{" "}
          {quote !== statement && (
            <q>
              <Sentence text={quote} />
            </q>
          )}
        </p>
      ))}
      <footer>
        <Reasons reasons={reasons} />
        <div class="buttons">
          <Action run={() => change("reject", { id }, "Rejected. It will not be offered again.")}>Reject</Action>
          <Action run={() => change("accept", { id }, "Accepted as a working note.")} class="primary">
            <Icon name="check" /> Accept
          </Action>
        </div>
      </footer>
    </article>
  );
}
