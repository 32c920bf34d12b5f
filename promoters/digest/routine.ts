import { stemsOf } from "../language/words.js";

/** Words for handing in any piece of work. */
const DELIVERY = "commit committed push pushed ship merge rebase amend pr pull deploy changelog";

/** With those for checking it, for saying that it is over, and for steering from one step to the next. */
const ROUTINE = new Set(
  stemsOf(
    `${DELIVERY} git gh branch main master origin remote request create open opened stage staged unstaged uncommitted
    sound right agreed sense insertion deletion pre-existing unrelated hook pre-commit test suite lint linting linter typecheck type check build compile ci vet run ran pass
    fail failure error warning green clean cleanly succeeded success successful successfully verified verification
    done complete implement implementation apply applied fix change made make update add task step work place ready
    summary overview result finding detail file modified new final full good great perfect fine ok okay yes yeah sure
    thanks please go ahead proceed continue next again want like need let look looks see got everything anything else
    something thing one two three four five six zero first second last simple issue problem exit quit clear now still`,
  ),
);
const DELIVERING = new Set(stemsOf(DELIVERY));

/** A count, a share such as 12/12, or a commit's hash. */
const FIGURE = /^[\d/,%]+$|^(?=.*\d)[0-9a-f]{7,40}$/;

/** The stems by which a text differs from what is said in every session. Chinese has no spaces, so each sign is one. */
export function subjectsOf(text: string): string[] {
  return stemsOf(text.replace(/\p{sc=Han}/gu, " $& ")).filter((stem) => !ROUTINE.has(stem) && !FIGURE.test(stem));
}

/** "All 40 tests pass", "go on" and "commit this" could be said of any work, and so say nothing of this. */
export function isRoutine(text: string): boolean {
  return subjectsOf(text).length === 0;
}

/** The share of a text's content words that are subjects. */
export function subjectShare(text: string): number {
  return subjectsOf(text).length / Math.max(1, stemsOf(text).length);
}

/** Whether it speaks of committing, pushing or the like. */
export function isAboutDelivery(text: string): boolean {
  return stemsOf(text).some((stem) => DELIVERING.has(stem));
}

/** Whether a request, or an offer, names work of its own. One word is mostly an answer: "postgres", "the blue one". */
export function namesWork(text: string): boolean {
  return subjectsOf(text).length >= (isAboutDelivery(text) ? 4 : 2);
}
