import { createRequire } from "node:module";
import { sep } from "node:path";
import { codeOf, messageOf } from "../../notes/errors.js";
import { PACKAGE_ROOT, shellLine } from "../../services/install.js";
import { type Finding, fault, ok } from "./finding.js";

/** What to tell the user, if this is the error of a native module that was not built, or was built for another Node. */
export function nativeFault(error: unknown): Finding | undefined {
  const message = messageOf(error);
  const isUnbuilt = /Could not locate the bindings file/.test(message);
  if (!isUnbuilt && codeOf(error) !== "ERR_DLOPEN_FAILED") return undefined;
  const name = /node_modules[/\\]([^/\\]+)[/\\](?!.*node_modules)/.exec(message)?.[1] ?? "better-sqlite3";
  const [owner = PACKAGE_ROOT] = createRequire(import.meta.url)
    .resolve("better-sqlite3")
    .split(`${sep}node_modules${sep}better-sqlite3`);
  return fault(
    `${name} ${isUnbuilt ? "is not built for" : "was built for another system or Node, and does not load in"} Node ${process.version}.`,
    `Run \`${shellLine(["npm", "rebuild", name, "--prefix", owner])}\`. Where that has to compile, it needs Python, make and a C++ compiler.`,
  );
}

export async function checkNative(): Promise<Finding[]> {
  const [{ default: Sqlite }, { nativeLocks }] = await Promise.all([
    import("better-sqlite3"),
    import("../../notes/lock.js"),
  ]);
  new Sqlite(":memory:").close();
  nativeLocks();
  return [ok(`SQLite and file locks load in Node ${process.version}.`)];
}
