import { shorten } from "../../notes/text.js";
import { codeSpan, type Failure } from "../digest/wording.js";
import { lacking } from "../language/words.js";
import { signalsWhere } from "./signals.js";
import type { Reading } from "./speech.js";

/** The machine or the project lacks something, and will lack it next time too. */
const ENVIRONMENT =
  /not found|not recognized|not installed|no module named|cannot find (?:module|package)|permission denied|unknown (?:option|flag|command|argument)|unrecognized|illegal option|unsupported|externally.managed|requires|not set|missing|refused|EACCES|ERESOLVE|certificate/i;
/** A wrong path or a typing mistake teaches nothing. */
const SLIP = /no such file|ENOENT|does not exist|syntax error|unexpected (?:token|EOF)|did not match any/i;
const MAX_COMMAND_CHARS = 100;

/** A failure that another command got past is a lesson. One that an edit cured is mostly the day's ordinary work. */
export function readFix({ command, error, edited, ran, worked }: Failure, quote: string): Reading[] {
  if (!worked) return [];
  const [failed, fixed] = differingSteps(command, worked).map((step) => codeSpan(shorten(step, MAX_COMMAND_CHARS)));
  const message = codeSpan(shorten(error.replace(/^\S*sh: (?:line \d+: )?/, ""), 120));
  const isVariant = worked !== command;
  const remedy = edited.length > 0 ? `Edit ${edited.map(codeSpan).join(", ")}` : `Run ${ran.map(codeSpan).join(", ")}`;
  const isLasting = ENVIRONMENT.test(error);
  if ((!isVariant && ran.length + edited.length === 0) || (edited.length > 0 && (isVariant || !isLasting))) return [];
  const statement = isVariant
    ? `Run ${fixed} instead of ${failed}, which fails with ${message}.`
    : `${remedy} when ${failed} fails with ${message}.`;
  const signals = signalsWhere({
    fix: true,
    variant: isVariant && (isLasting || isSmallChange(command, worked)),
    cause: !isVariant && ran.length > 0 && edited.length === 0 && isLasting,
    secret: statement.includes("[redacted:"),
    slip: SLIP.test(error),
  });
  return [{ kind: "fix", statement, quote, signals }];
}

/** Of two chains such as `cd web && pytest`, the steps in which they differ; and of those the programs, if that is all. */
function differingSteps(failed: string, worked: string): string[] {
  const [before = [], after = []] = [failed, worked].map((chain) => chain.replace(/ 2>&1.*/, "").split(" && "));
  const [dropped, added] = [lacking(before, after), lacking(after, before)];
  const steps = (dropped.length > 0 && added.length > 0 ? [dropped, added] : [before, after]).map((some) =>
    some.join(" && "),
  );
  const [programs, args] = [
    steps.map((step) => step.split(" ", 1).join("")),
    steps.map((step) => step.replace(/^\S+/, "")),
  ];
  return args[0] === args[1] && failed !== worked ? programs : steps;
}

/** The same command with a flag, a variable or a launcher added. Other arguments would be other work. */
function isSmallChange(failed: string, worked: string): boolean {
  const [before = [], after = []] = [failed, worked].map((command) => command.split(" "));
  const added = lacking(after, before);
  const isWrapped = worked.endsWith(` ${failed}`);
  return lacking(before, after).length === 0 && (isWrapped || added.every((word) => /^-|^\w+=/.test(word)));
}
