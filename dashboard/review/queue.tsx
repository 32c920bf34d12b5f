import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Answer } from "../answers.js";
import { Action } from "../parts/controls.js";
import { More } from "../parts/more.js";
import { Loaded } from "../parts/states.js";

/** What came of a decision. */
export interface Outcome {
  text: ComponentChildren;
  /** Resolves to something if it worked. */
  undo?(): Promise<unknown>;
}

export type Decided = (outcome: Outcome) => void;

interface Props<Data, Item> {
  answer: Answer<Data>;
  itemsOf(data: Data): Item[];
  pages: number;
  empty: VNode;
  children(item: Item, decided: Decided): ComponentChildren;
}

const PAGE = 25;
const ELSEWHERE: Outcome = { text: "Decided elsewhere." };

/** Cards keep their places and sizes, decided or not, and new ones join at the end: none slides under the pointer. */
export function Queue<Data, Item extends { id: string }>(props: Props<Data, Item>): VNode {
  const { answer, itemsOf, pages, empty, children } = props;
  const seen = useRef(new Map<string, Item>()).current;
  const waiting = new Map((answer.data ? itemsOf(answer.data) : []).map((item) => [item.id, item]));
  for (const [id, item] of waiting) seen.set(id, item);
  return (
    <div class="stack queue">
      {[...seen.values()].slice(0, pages * PAGE).map((item) => (
        <Card key={item.id} isWaiting={waiting.has(item.id)} isLoading={answer.isLoading}>
          {(decided) => children(item, decided)}
        </Card>
      ))}
      {seen.size > pages * PAGE && <More />}
      <Loaded answer={answer}>{() => waiting.size === 0 && empty}</Loaded>
    </div>
  );
}

function Card(props: { isWaiting: boolean; isLoading: boolean; children(decided: Decided): ComponentChildren }): VNode {
  const [own, setOwn] = useState<Outcome>();
  const [wasUndone, setUndone] = useState(false);
  // After an undo the list lacks the card until it has been asked for again.
  const isGone = !props.isWaiting && !(wasUndone && props.isLoading);
  const outcome = own ?? (isGone ? ELSEWHERE : undefined);
  const undo = async (): Promise<void> => {
    if (!(await own?.undo?.())) return;
    setOwn(undefined);
    setUndone(true);
  };
  return (
    <article class={outcome ? "card decision decided" : "card decision"}>
      <div class="outcome" role="status">
        {outcome && <span>{outcome.text}</span>}
        {outcome?.undo && <Action run={undo}>Undo</Action>}
      </div>
      <div class="question" inert={outcome !== undefined}>
        {props.children(setOwn)}
      </div>
    </article>
  );
}
