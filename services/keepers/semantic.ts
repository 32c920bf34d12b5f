import type { Indexes } from "../../indexers/indexes.js";
import type { Meter } from "../meter.js";
import { repeat, type TaskContext } from "../repeat.js";

const TICK_MS = 700;

/** Follows the change feed into the vectors, fetching the model at first use. */
export function keepSemantic(indexes: Indexes, task: TaskContext, meter: Meter): Promise<void> {
  const step = async (): Promise<void> => {
    const { semantic } = indexes;
    if (!semantic.store.isBehind) return;
    await semantic.catchUp({ signal: task.signal, onProgress: meter.show }).finally(meter.clear);
  };
  return repeat(task, TICK_MS, () => indexes.guarded(step));
}
