import type { Indexes } from "../../indexers/indexes.js";
import type { Meter } from "../meter.js";
import { repeat, type TaskContext } from "../repeat.js";

const TICK_MS = 700;
/** A short backlog is gone before anyone could read of it. */
const WORTH_SHOWING = 20;

/** Follows the change feed into the vectors, fetching the model at first use. */
export function keepSemantic(indexes: Indexes, task: TaskContext, meter: Meter): Promise<void> {
  const step = async (): Promise<void> => {
    const { semantic } = indexes;
    if (!semantic.store.isBehind) return;
    const total = semantic.store.lag();
    await semantic
      .catchUp({
        signal: task.signal,
        onProgress: meter.show,
        onStep: (left) =>
          total > WORTH_SHOWING && meter.show({ label: "Embedding notes", done: Math.max(0, total - left), total }),
      })
      .finally(meter.clear);
  };
  return repeat(task, TICK_MS, () => indexes.guarded(step));
}
