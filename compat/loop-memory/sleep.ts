import {
  conflicts,
  type Finding,
  memoriesOf,
  perform,
  type Session,
  sliceWhole,
  tidy,
  worthOf,
} from "../../memory/public.js";
import { verb } from "../verb.js";
import { elapsedMs } from "./bundle.js";
import { count, flag, number, request } from "./request.js";
import { loopId, loopIdOf, MEMORIES, memoryWithId, viewOf } from "./view.js";

export const TARGET_CHARS = 200;
const MAX_CONSIDERED = 5000;

export interface Action {
  kind: string;
  action: string;
  target_kind: "memory";
  target_id: string;
  target_text: string;
  reason: string;
  score: number;
  payload: Record<string, string>;
}

export const SLEEP_KINDS = { stale: "stale", "low-value": "low_value", duplicate: "merge", spared: "keep" };
const DREAM_KINDS = { stale: "expire", "low-value": "expire", duplicate: "supersede", spared: "keep" };

const runFields = { apply: flag.default(false), record_audit: flag.default(true) };

export const sleep = verb(
  "write",
  request({
    ...runFields,
    stale_days: number.optional(),
    min_score: number.optional(),
    min_importance: number.optional(),
    low_value: number.optional(),
    merge_threshold: number.optional(),
    limit: count(1000, MAX_CONSIDERED),
  }),
  async (outer, { apply, record_audit: audit, limit, ...given }) => {
    const startMs = performance.now();
    const session = viewOf(outer, MEMORIES);
    const { findings } = await perform(tidy, session, {
      ...{ apply, audit, limit, staleDays: given.stale_days, minWorth: given.min_score, lowValue: given.low_value },
      ...{ minImportance: given.min_importance, similarity: given.merge_threshold },
    });
    const due = findings.filter(({ finding }) => finding !== "spared");
    const actions = [...due.map((one) => actionOf(one, SLEEP_KINDS, apply)), ...(await contradictions(session))];
    const [stale = 0, low_value = 0, merge, contradict] = tally(actions, ["stale", "low_value", "merge", "contradict"]);
    const counts = { stale, low_value, merge, contradict, forget: apply ? stale + low_value : 0 };
    return {
      actions,
      counts,
      applied: apply,
      total: actions.length,
      ...timing(startMs),
      aborted: false,
      abort_reason: "",
    };
  },
);

export const dream = verb(
  "write",
  request({
    ...runFields,
    half_life_days: number.optional(),
    ttl_days: number.default(90),
    utility_threshold: number.default(0.3),
    similarity: number.optional(),
    limit: count(2000, MAX_CONSIDERED),
  }),
  async (session, { apply, record_audit: audit, limit, similarity, ...given }) => {
    const startMs = performance.now();
    const { considered, findings } = await perform(tidy, viewOf(session, MEMORIES), {
      ...{ apply, audit, limit, similarity, duplicates: "replace", halfLifeDays: given.half_life_days },
      // Only age and worth count here, and an age of 0 is none.
      ...{ staleDays: given.ttl_days || Number.MAX_VALUE, minWorth: given.utility_threshold },
      ...{ minImportance: Number.MAX_VALUE, lowValue: 0 },
    });
    const actions = findings.map((one) => ({ ...actionOf(one, DREAM_KINDS, apply), utility: one.worth }));
    const [expired, kept, superseded] = tally(actions, ["expire", "keep", "supersede"]);
    const counts = { considered, rescored: considered, expired, kept, superseded };
    return { actions, ...counts, applied: apply, total: actions.length, ...timing(startMs) };
  },
);

function actionOf(
  { finding, memory, reason, worth, into }: Finding,
  kinds: typeof SLEEP_KINDS,
  apply: boolean,
): Action {
  return {
    kind: kinds[finding],
    action: apply && finding !== "spared" ? "applied" : "suggest",
    target_kind: "memory",
    target_id: loopId(memory),
    target_text: sliceWhole(memory.text, TARGET_CHARS),
    reason,
    score: worth,
    payload: into ? { other_id: loopId(into) } : {},
  };
}

/** These are only ever reported. `stillroom review` settles them. */
async function contradictions(session: Session): Promise<Action[]> {
  const actions: Action[] = [];
  for (const { older, newer } of (await perform(conflicts, session, {})).conflicts) {
    const [target, other] = [older, newer].map(({ note }) => memoryWithId(session, note));
    if (!target || !other) continue;
    const [memory] = await memoriesOf(session, [target]);
    if (!memory) continue;
    const reason = "a newer memory says otherwise";
    const action = actionOf({ finding: "spared", memory, reason, worth: worthOf(memory) }, SLEEP_KINDS, false);
    actions.push({ ...action, kind: "contradict", payload: { other_id: loopIdOf(other) } });
  }
  return actions;
}

function tally(actions: readonly Action[], kinds: readonly string[]): number[] {
  return kinds.map((kind) => actions.filter((action) => action.kind === kind).length);
}

function timing(startMs: number): { elapsed_ms: number; stages: { tidy: number } } {
  const elapsed_ms = elapsedMs(startMs);
  return { elapsed_ms, stages: { tidy: elapsed_ms } };
}
