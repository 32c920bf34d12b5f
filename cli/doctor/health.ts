import { withIndexes } from "../../indexers/indexes.js";
import { describeProblem } from "../../memory/health/problem.js";
import { findProblems } from "../../memory/health/problems.js";
import type { Settings } from "../../notes/settings/load.js";
import { type Finding, ok } from "./finding.js";

/** The problems that `status` lists. */
export async function checkHealth(settings: Settings): Promise<Finding[]> {
  const problems = await withIndexes(settings, (indexes) => findProblems(indexes));
  const findings = problems.map(({ command, ...problem }): Finding => {
    // An installation whose jobs have yet to run for the first time is not broken.
    const isNew = problem.code === "jobs_stopped" && !problem.since;
    return {
      status: isNew ? "warning" : problem.severity,
      message: describeProblem(problem),
      fix: command ? `Run \`${command}\`.` : "Put that right, and run `stillroom doctor` again.",
    };
  });
  return findings.length > 0 ? findings : [ok("No job, index or archive is behind.")];
}
