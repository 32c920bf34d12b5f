import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { change, useAnswer } from "../answers.js";
import { Action, Segments } from "../parts/controls.js";
import { Entry } from "../parts/entry.js";
import { Heading } from "../parts/layout.js";
import { Empty, Loaded } from "../parts/states.js";
import { type Params, setParams } from "../route.js";
import { Candidate } from "./candidate.js";
import { Conflict } from "./conflict.js";

/** How many of each wait for a decision. */
export interface Waiting {
  candidates: number;
  conflicts: number;
}

const PAGE = 25;
const MOST = 500;

const TABS = {
  candidates: { List: Candidates, lead: "These came close to being promoted. You decide whether they last." },
  conflicts: { List: Conflicts, lead: "These notes disagree. What you do not keep leaves recall." },
  forgotten: { List: Forgotten, lead: "These are out of recall until you bring them back." },
};

const isTab = (name = ""): name is keyof typeof TABS => Object.hasOwn(TABS, name);

export function Review({ params, waiting }: { params: Params; waiting: Waiting }): VNode {
  const tab = isTab(params.tab) ? params.tab : "candidates";
  const { List, lead } = TABS[tab];
  const counts: Record<string, number> = { ...waiting };
  const options = Object.keys(TABS).map((name): [string, VNode] => [
    name,
    <>
      {name} {Boolean(counts[name]) && <b class="count">{counts[name]}</b>}
    </>,
  ]);
  return (
    <div class="narrow">
      <Heading title="Review" lead={lead} />
      <Segments label="Queue" options={options} value={tab} onChoose={(tab) => setParams({ tab })} />
      <div class="stack queue">
        <List />
      </div>
    </div>
  );
}

/** How many to ask for, and the button that raises that while some of a total are not shown. */
function useLimit(): [limit: number, more: (total?: number) => VNode | false] {
  const [limit, setLimit] = useState(PAGE);
  const more = (total = 0): VNode | false =>
    limit < Math.min(total, MOST) && (
      <button type="button" class="more" onClick={() => setLimit(limit + PAGE)}>
        Show more
      </button>
    );
  return [limit, more];
}

function Candidates(): VNode {
  const [limit, more] = useLimit();
  return (
    <Loaded answer={useAnswer("review", { limit })}>
      {({ candidates, total }) => [
        total === 0 && <Empty icon="check" title="No candidates are waiting" />,
        candidates.map((candidate) => <Candidate key={candidate.id} {...candidate} />),
        more(total),
      ]}
    </Loaded>
  );
}

function Conflicts(): VNode {
  const [limit, more] = useLimit();
  return (
    <Loaded answer={useAnswer("conflicts", { limit })}>
      {({ conflicts, total }) => [
        total === 0 && <Empty icon="check" title="No notes disagree" />,
        conflicts.map((conflict) => <Conflict key={conflict.id} {...conflict} />),
        more(total),
      ]}
    </Loaded>
  );
}

function Forgotten(): VNode {
  const [limit, more] = useLimit();
  return (
    <Loaded answer={useAnswer("listMemories", { status: "forgotten", limit })}>
      {({ memories, total }) => [
        total === 0 && <Empty icon="forget" title="Nothing has been forgotten" />,
        memories.map((memory) => (
          <Entry key={memory.id} memory={memory} isDated>
            <Action run={() => change("revive", { id: memory.id }, "It is back in recall.")}>Bring it back</Action>
          </Entry>
        )),
        more(total),
      ]}
    </Loaded>
  );
}
