import type { z } from "zod";
import type { rememberInput, Screen, Session } from "../memory/public.js";
import type { Asking } from "./asking.js";
import type { Declaration, Node } from "./declaration.js";
import { type Leaf, leavesOf, type Values, valueAt } from "./values.js";

/** One node, at one step of one run. */
export interface Visit {
  /** Narrowed to the request's scope. */
  session: Session;
  declaration: Declaration;
  node: Node;
  step: string;
  run?: string;
  /** These two have no secrets left in them. */
  ctx: Values;
  state: Values;
  persona: Values;
  screen: Screen;
  model: Asking;
  degraded: Set<string>;
}

export type Item = z.input<typeof rememberInput>;

/** What one type of node does. */
export interface Behaviour {
  /** What prompts find under `_mem.<id>`. */
  query(visit: Visit): Promise<Values>;
  /** What to remember. Nothing is stored until every node of the step has answered. */
  update(visit: Visit): Promise<Item[]> | Item[];
  /** Runs once that has been stored. */
  tidy?(visit: Visit): Promise<void>;
}

/** A key is tried in the run's input and then in the steps' outputs, unless it starts with `_ctx` or `_state`. */
export function valueFor({ ctx, state }: Visit, key: string): unknown {
  return valueAt(key, ctx, state, { _ctx: ctx, _state: state });
}

/** The texts under these keys. No keys means all of the input and the outputs. */
export function chosen(visit: Visit, keys: readonly string[]): Leaf[] {
  if (keys.length === 0) return [...leavesOf(visit.ctx), ...leavesOf(visit.state)];
  return keys.flatMap((key) => leavesOf(valueFor(visit, key), key));
}

export function joinLeaves(leaves: readonly { text: string }[]): string {
  return leaves.map(({ text }) => text).join("\n");
}
