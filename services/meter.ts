import type { Progress } from "../models/embedder.js";

/** Shows how far long work has come. */
export interface Meter {
  show(progress: Progress): void;
  clear(): void;
}

const BAR_WIDTH = 24;
const REDRAW_MS = 100;
/** Where the line cannot be redrawn, a new one is written this often. */
const REPORT_MS = 15_000;

/** A bar with an estimate on a terminal. Anywhere else, a line now and then through `report`. */
export function openMeter(report: (line: string) => void): Meter {
  const { stderr } = process;
  let task: { label: string; startedAt: number; startedFrom: number; shownAt: number } | undefined;
  return {
    show({ label, done, total }) {
      const now = Date.now();
      if (task?.label !== label)
        task = { label, startedAt: now, startedFrom: done, shownAt: stderr.isTTY ? 0 : now - REPORT_MS + 1000 };
      if (now - task.shownAt < (stderr.isTTY ? REDRAW_MS : REPORT_MS)) return;
      task.shownAt = now;
      const share = Math.min(1, done / (total || 1));
      const secondsLeft = (((now - task.startedAt) / 1000) * (total - done)) / (done - task.startedFrom);
      const figures = `${Math.floor(share * 100)}%${Number.isFinite(secondsLeft) ? `, about ${spoken(secondsLeft)} left` : ""}`;
      const bar = "█".repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
      if (stderr.isTTY) stderr.write(`\r\x1b[K${`${label} ${bar} ${figures}`.slice(0, (stderr.columns || 80) - 1)}`);
      else report(`${label}: ${figures}`);
    },
    clear() {
      if (task && stderr.isTTY) stderr.write("\r\x1b[K");
      task = undefined;
    },
  };
}

function spoken(seconds: number): string {
  if (seconds < 90) return `${Math.ceil(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
