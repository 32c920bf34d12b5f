import { doesWork, isProbe, isRetry, isSameCommand, onlyLooks } from "./commands.js";
import type { Step } from "./steps.js";
import type { Failure } from "./wording.js";

/** Past this many commands, a success has too much behind it to be called the fix. */
const REACH = 15;

export interface FoundFailure {
  failure: Failure;
  /** Where it first failed. */
  step: Step;
}

/** Pairs each failed command with the later one that did the same job. Failing again is part of the same failure. */
export function findFailures(steps: readonly Step[]): FoundFailure[] {
  const found: FoundFailure[] = [];
  let open: (FoundFailure & { age: number })[] = [];
  for (const step of steps) {
    if (step.kind === "edit") for (const { failure } of open) failure.edited.push(...step.files);
    // A fix may take one more prompt, such as "please fix these", but not a change of subject.
    if (step.kind === "prompt") for (const one of open) one.age += REACH / 2;
    open = open.filter(({ age }) => age < REACH);
    if (step.kind !== "command" || onlyLooks(step.command)) continue;
    const { command, error } = step;
    const retried = open.filter(({ failure }) => isRetry(failure.command, failure.error, command));
    for (const one of open) one.age = retried.includes(one) ? 0 : one.age + 1;
    if (error === undefined) {
      // A command that differs only in how its output is trimmed is no variant that worked.
      for (const { failure } of retried)
        failure.worked = isSameCommand(failure.command, command) ? failure.command : command;
      open = open.filter((one) => !retried.includes(one));
      for (const { failure } of open)
        if (doesWork(command) && !isProbe(failure.command, command)) failure.ran.push(command);
    } else if (retried.length === 0) {
      const fresh = { failure: { command, error, edited: [], ran: [] }, step, age: 0 };
      found.push(fresh);
      open.push(fresh);
    }
  }
  return found.flatMap(({ failure, step }) => {
    const tidied = {
      ...failure,
      edited: [...new Set(failure.edited)].slice(-5),
      ran: [...new Set(failure.ran)].slice(-2),
    };
    const wasFlaky = failure.worked === failure.command && failure.edited.length + failure.ran.length === 0;
    return wasFlaky ? [] : [{ failure: tidied, step }];
  });
}
