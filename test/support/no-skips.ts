import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Reporter } from "vitest/node";

/** Real transcripts are not in the repository, so no script can install them. */
const hasOutsideData = existsSync(join(import.meta.dirname, "../../../shared/data"));
const NEEDS_OUTSIDE_DATA = /real (?:transcripts|histories)/;

/** Fails a run in which a test was skipped. `.ci/run` installs what every test needs, so a skip there is a fault. */
export default class NoSkips implements Reporter {
  onTestRunEnd: Reporter["onTestRunEnd"] = (modules) => {
    const skipped = modules
      .flatMap(({ children }) => [...children.allTests("skipped")])
      .filter(({ fullName }) => hasOutsideData || !NEEDS_OUTSIDE_DATA.test(fullName));
    for (const { module, fullName } of skipped) console.error(`Skipped: ${module.relativeModuleId} > ${fullName}`);
    if (skipped.length > 0) process.exitCode = 1;
  };
}
