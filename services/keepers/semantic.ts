import type { Indexes } from "../../indexers/indexes.js";
import type { Meter } from "../meter.js";
import { type Duty, repeat } from "../repeat.js";

const TICK_MS = 700;
/** A short backlog is gone before anyone could read of it. */
const WORTH_SHOWING = 20;

/** Follows the change feed into the vectors, fetching the model at first use. */
export function keepSemantic(indexes: Indexes, duty: Duty, meter: Meter): Promise<void> {
  const step = async (): Promise<void> => {
    const { semantic } = indexes;
    if (!semantic.store.isBehind) return;
    const total = semantic.store.lag();
    await semantic
      .catchUp({
        signal: duty.signal,
        onProgress: meter.show,
        onStep: (left) =>
          total > WORTH_SHOWING && meter.show({ label: "Embedding notes", done: Math.max(0, total - left), total }),
      })
      .finally(meter.clear);
  };
  return repeat(duty, TICK_MS, () => indexes.guarded(step));
}
