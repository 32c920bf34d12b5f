import type { VNode } from "preact";
import { change, LIVE, me, useAnswer } from "../answers.js";
import { Action, Segments } from "../parts/controls.js";
import { Entry } from "../parts/entry.js";
import { Heading } from "../parts/layout.js";
import { pagesOf } from "../parts/more.js";
import { Empty } from "../parts/states.js";
import { type Params, setParams } from "../route.js";
import { Candidate } from "./candidate.js";
import { Conflict } from "./conflict.js";
import { Queue } from "./queue.js";
import type { Waiting } from "./waiting.js";

/** As many as the API gives, since a card that is missing from the answer is taken for decided. */
const ALL = { limit: 500 };

const TABS = {
  candidates: { List: Candidates, lead: "These came close to being promoted, or a model proposed them." },
  conflicts: { List: Conflicts, lead: "These notes disagree. What you do not keep leaves recall." },
  forgotten: { List: Forgotten, lead: "These are out of recall until you bring them back." },
};

const isTab = (name = ""): name is keyof typeof TABS => Object.hasOwn(TABS, name);

export function Review({ params, waiting }: { params: Params; waiting: Waiting }): VNode {
  const tab = isTab(params.tab) ? params.tab : "candidates";
  const { List, lead } = TABS[tab];
  const counts: Record<string, number | undefined> = { candidates: waiting.candidates, conflicts: waiting.conflicts };
  const options = Object.keys(TABS).map((name): [string, VNode] => [
    name,
    <>
      {name} {Boolean(counts[name]) && <b class="count">{counts[name]}</b>}
    </>,
  ]);
  return (
    <div class="narrow">
      <Heading title="Review" lead={me.use()?.mayWrite === false ? `${lead} Your token may only read.` : lead} />
      <Segments label="Queue" options={options} value={tab} onChoose={(tab) => setParams({ tab })} />
      <List pages={pagesOf(params)} />
    </div>
  );
}

function Candidates({ pages }: { pages: number }): VNode {
  return (
    <Queue
      answer={useAnswer("review", ALL, LIVE)}
      itemsOf={({ candidates }) => candidates}
      pages={pages}
      empty={<Empty icon="check" title="No candidates are waiting" />}
    >
      {(candidate, decided) => <Candidate candidate={candidate} decided={decided} />}
    </Queue>
  );
}

function Conflicts({ pages }: { pages: number }): VNode {
  return (
    <Queue
      answer={useAnswer("conflicts", ALL, LIVE)}
      itemsOf={({ conflicts }) => conflicts}
      pages={pages}
      empty={<Empty icon="check" title="No notes disagree" />}
    >
      {(conflict, decided) => <Conflict conflict={conflict} decided={decided} />}
    </Queue>
  );
}

function Forgotten({ pages }: { pages: number }): VNode {
  const mayWrite = me.use()?.mayWrite;
  return (
    <Queue
      answer={useAnswer("listMemories", { status: "forgotten", ...ALL })}
      itemsOf={({ memories }) => memories}
      pages={pages}
      empty={<Empty icon="forget" title="Nothing has been forgotten" />}
    >
      {(memory, decided) => {
        const revive = async (): Promise<void> => {
          if (await change("revive", { id: memory.id })) decided({ text: "It is back in recall." });
        };
        return (
          <Entry memory={memory} isDated>
            {mayWrite && <Action run={revive}>Bring it back</Action>}
          </Entry>
        );
      }}
    </Queue>
  );
}
