// The one source of health. `status`, `doctor`, the session-start warning and the dashboard all show this list.
import type { Indexes } from "../../indexers/indexes.js";
import { codeOf, messageOf } from "../../notes/errors.js";
import { checkArchive, checkPurges } from "./check-archive.js";
import { checkIndexes, checkNotes } from "./check-indexes.js";
import { checkJobs } from "./check-jobs.js";
import { checkDisks, checkSettings } from "./check-machine.js";
import { checkReaders } from "./check-readers.js";
import { type Check, type Checkup, describeProblem, type HealthProblem } from "./problem.js";

/** Causes come before their effects. Every check runs at each session start, so keep it to a few small reads. */
const CHECKS: Check[] = [
  checkSettings,
  checkDisks,
  checkArchive,
  checkPurges,
  checkJobs,
  checkIndexes,
  checkNotes,
  checkReaders,
];

/** All that is wrong just now, faults first. It never rejects: a check that fails is a problem too. */
export async function findProblems(
  indexes: Indexes,
  { now = new Date(), isHurried = false }: Partial<Omit<Checkup, "indexes">> = {},
): Promise<HealthProblem[]> {
  const found = await Promise.all(CHECKS.map((check) => attempt(check, { indexes, now, isHurried })));
  const problems = found.flat().map(withoutMarkup);
  return ["fault", "warning"].flatMap((severity) => problems.filter((problem) => problem.severity === severity));
}

/** What a new session is told: the first fault, if there is one. */
export async function sessionWarning(indexes: Indexes): Promise<string | undefined> {
  const faults = (await findProblems(indexes, { isHurried: true })).filter(({ severity }) => severity === "fault");
  const [first] = faults.map(describeProblem);
  if (!first) return undefined;
  const named = first.startsWith("Stillroom") ? first : `Stillroom needs attention. ${first}`;
  return faults.length > 1 ? `${named} \`stillroom status\` lists ${faults.length - 1} more.` : named;
}

async function attempt(check: Check, checkup: Checkup): Promise<HealthProblem[]> {
  try {
    return await check(checkup);
  } catch (error) {
    const code = codeOf(error) === "invalid_settings" ? "invalid_settings" : "check_failed";
    const message = `Part of its health is unknown: ${messageOf(error)}`;
    return [{ code, severity: "fault", message, command: "stillroom doctor" }];
  }
}

/** Errors are worded for a terminal, and put commands between backticks. */
function withoutMarkup(problem: HealthProblem): HealthProblem {
  const plain = (text: string): string => text.replace(/`([^`]*)`/g, '"$1"');
  return { ...problem, message: plain(problem.message), details: problem.details?.map(plain) };
}
