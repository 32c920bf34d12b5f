const LOOKS_ONLY =
  /^(?:ls|ll|cat|head|tail|less|grep|rg|find|fd|which|type|command|pwd|echo|printf|wc|stat|file|tree|test|\[|diff|sed -n|awk|sort|uniq|nl|jq|cd|sleep|true|ps|pgrep|lsof|du|df|date|git (?:status|diff|log|show|branch|ls-files|rev-parse|remote|blame))(?: |$)/;

const NOT_KNOWN = /unknown|unrecogni[sz]ed|unexpected argument|invalid (?:option|choice)|no such option/i;

/** Switches off a check, and so gets past a failure without curing it. */
export const SKIPS_CHECK =
  /--no-verify|--no-gpg-sign|\bHUSKY=0|\bSKIP=\w|-DskipTests|--skip-tests?\b|--passWithNoTests|\b(?:it|test|describe)\.skip\b|\bt\.Skip\b|\|\| true\b/;

const MOVES_FILES = /^(?:rm|mv|cp|chmod|touch|git|open|code)$/;

/** The simple commands of a shell line, without the quoted text that could hide a separator. */
function partsOf(command: string): string[] {
  const bare = command.replace(/"[^"]*"|'[^']*'/g, "''").replace(/\d?>&\d/g, "");
  return bare.split(/[;&|()]+/).flatMap((part) => part.trim() || []);
}

/** Whether it only looks around. That such a command failed is an answer, and no lesson. */
export function onlyLooks(command: string): boolean {
  return partsOf(command).every((part) => LOOKS_ONLY.test(part) && !/(?<!\d)>/.test(part));
}

/** What is run, without the change of folder before it or the trimming of output after. */
export function coreOf(command: string): string {
  return command.replace(/ 2>(?:&1|\/dev\/null)| ?\| ?(?:head|tail|grep|tee|cat)\b.*/g, "").replace(/^cd \S+ && /, "");
}

function wordsOf(command: string): string[] {
  return coreOf(command)
    .split(/[\s()]+/)
    .flatMap((word) => word.replace(/^\.\//, "") || []);
}

/** More than looking around, asking for help or keeping house: how the project is built, tested or deployed. */
export function doesWork(command: string): boolean {
  return !onlyLooks(command) && !/^git (?:add|commit)\b|(?:--help|--version|…)$/.test(coreOf(command));
}

export function isSameCommand(one: string, other: string): boolean {
  return wordsOf(one).join(" ") === wordsOf(other).join(" ");
}

/** Whether a longer line runs all that the shorter one does. */
function isAmong(shorter: string, longer: string): boolean {
  return (
    longer.includes(coreOf(shorter).replace(/[()]/g, "")) &&
    partsOf(coreOf(shorter)).every((part) => partsOf(longer).includes(part))
  );
}

/** Whether it runs the same tool another way, as when one test is tried before the whole suite. */
export function isProbe(failed: string, later: string): boolean {
  const opening = (command: string): string =>
    wordsOf(command)
      .filter((word) => !word.startsWith("-"))
      .slice(0, 3)
      .join(" ");
  return opening(later).startsWith(opening(failed));
}

/** Whether `later` tries again what `failed` tried: wrapped, with other options, or with another program. */
export function isRetry(failed: string, error: string, later: string): boolean {
  const [was, now] = [wordsOf(failed), wordsOf(later)];
  const [program = "", ...rest] = was;
  const operands = (words: string[]): string => words.filter((word) => !word.startsWith("-")).join(" ");
  if (now.some((word) => /^--(?:help|version)$/.test(word) && !was.includes(word))) return false;
  if (SKIPS_CHECK.test(later) && !SKIPS_CHECK.test(failed)) return false;
  if (operands(was) === operands(now) || isAmong(failed, later)) return true;
  if (was.every((word) => now.includes(word))) {
    // More operands alone make it a narrower run. A program that is only an operand is being installed, not run.
    const before = now.slice(0, now.indexOf(program));
    if (before.length === 0) return now.some((word) => word.startsWith("-") && !was.includes(word));
    return !/^(?:install|add|i|chmod|rm|mv|cp|\+x)$/.test(before.findLast((word) => !word.startsWith("-")) ?? "");
  }
  // The same command without the wrapper that refused it.
  if (rest.length > 1 && rest.join(" ") === now.join(" ")) return true;
  const other = now[0] ?? "";
  const keepsArguments = now.slice(now.length - rest.length).join(" ") === rest.join(" ");
  const isKin = other.includes(program) || program.includes(other);
  if (other !== program)
    return keepsArguments && (isKin || (rest.length > 0 && error.includes(program) && !MOVES_FILES.test(other)));
  // The same program, with only the word that it did not know changed. Any other error may name a word by chance.
  const dropped = was.filter((word) => !now.includes(word));
  const isRefused = (word: string): boolean => NOT_KNOWN.test(error) && error.includes(word.replace(/^-+/, ""));
  return dropped.length === 1 && was.length > 2 && dropped.every(isRefused);
}
