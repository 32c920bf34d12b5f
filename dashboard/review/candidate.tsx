import type { VNode } from "preact";
import { change } from "../answers.js";
import type { Output } from "../api.js";
import { dateText } from "../format.js";
import { Action } from "../parts/controls.js";
import { Icon } from "../parts/icon.js";
import { Byline, Reasons } from "../parts/labels.js";
import { Sentence } from "../parts/sentence.js";
import { hrefOf, noteHref } from "../route.js";
import type { Decided } from "./queue.js";

const QUOTES = 3;

/** A statement is often its quotation with a capital and a full stop. */
const bare = (text: string): string => text.toLowerCase().replace(/\.$/, "");

export function Candidate(props: { candidate: Output<"review">["candidates"][number]; decided: Decided }): VNode {
  const { id, kind, scope, title, statement, when, score, reasons, evidence, mayChange } = props.candidate;
  const accept = async (): Promise<void> => {
    if (await change("accept", { id })) props.decided({ text: <a href={noteHref(id)}>Accepted as a working note.</a> });
  };
  const reject = async (): Promise<void> => {
    if (await change("reject", { id })) props.decided({ text: "Rejected.", undo: () => change("unreject", { id }) });
  };
  return (
    <>
      <Byline of={{ kind, project: scope.project }}>
        {/* A model's lesson has a title, and no points of its own. */}
        {!title && <span>score {score}</span>}
      </Byline>
      <h2 class="statement">
        <Sentence text={title ?? statement} />
      </h2>
      {title && (
        <p>
          <Sentence text={statement} />
        </p>
      )}
      {when && (
        <p class="evidence">
          When: <Sentence text={when} />
        </p>
      )}
      {evidence.slice(-QUOTES).map(({ note, quote, day }) => (
        <p key={note + quote} class="evidence">
          <a href={hrefOf("note", { id: note, q: quote })}>From a note of {dateText(day)}</a>{" "}
          {bare(quote) !== bare(statement) && (
            <q>
              <Sentence text={quote} />
            </q>
          )}
        </p>
      ))}
      <footer>
        <Reasons reasons={reasons} />
        {mayChange && (
          <div class="buttons">
            <Action run={reject}>Reject</Action>
            <Action run={accept} class="primary">
              <Icon name="check" /> Accept
            </Action>
          </div>
        )}
      </footer>
    </>
  );
}
