export { BIN, commandName, PACKAGE_ROOT, shellLine } from "../notes/command.js";

/** The words of a line that `shellLine` made. */
export function shellWords(line: string): string[] {
  const words = line.match(/(?:'[^']*'|"[^"]*"|\\'|[^\s'"])+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"|\\(')/g, "$1$2$3"));
}
