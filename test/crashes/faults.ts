import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

/** `fails`: one write fails, as on a full disk. `is killed`: so does every later one, so nothing can tidy up. */
export type Fault = "fails" | "is killed";

const handle = await fs.promises.open(import.meta.filename);
const FileHandle = Object.getPrototypeOf(handle);
await handle.close();

const WRITES: [any, string[]][] = [
  [fs.promises, ["writeFile", "rename", "rm", "mkdir", "chmod"]],
  [fs, ["renameSync", "rmSync", "linkSync"]],
  [FileHandle, ["write", "writeFile", "sync"]],
];

/** Runs `action` with a fault at its nth write to a file, which is left half written. False if it made fewer. */
export async function withFault(fault: Fault, nth: number, action: () => Promise<unknown>) {
  let writes = 0;
  const underWay = [];
  const originals = WRITES.flatMap(([owner, names]) => names.map((name) => ({ owner, name, real: owner[name] })));
  for (const { owner, name, real } of originals) {
    owner[name] = function (...args) {
      if (name === "mkdir" && fs.existsSync(args[0])) return real.apply(this, args);
      writes++;
      if (writes < nth || (writes > nth && fault === "fails")) {
        underWay.push(real.apply(this, args));
        return underWay.at(-1);
      }
      const error = Object.assign(new Error(`ENOSPC: injected at ${name}`), { code: "ENOSPC", syscall: name });
      if (owner === fs) throw error;
      const content = name.startsWith("write") ? Number(owner !== FileHandle) : undefined;
      if (content === undefined || writes > nth) return Promise.reject(error);
      const half = args[content].slice(0, args[content].length / 2);
      return real.apply(this, args.with(content, half)).then(() => Promise.reject(error));
    };
  }
  syncBuiltinESMExports();
  try {
    await action();
  } catch (error) {
    if (writes < nth) throw error;
  } finally {
    await Promise.allSettled(underWay);
    for (const { owner, name, real } of originals) owner[name] = real;
    syncBuiltinESMExports();
  }
  return writes >= nth;
}

/** Runs `action` while renaming a file whose path matches fails with this code. Permissions would not stop root. */
export async function withRefusal<T>(code: string, pattern: RegExp, action: () => Promise<T>) {
  const { renameSync } = fs;
  fs.renameSync = (from, to) => {
    if (pattern.test(String(from))) throw Object.assign(new Error(`${code}: injected`), { code, syscall: "rename" });
    renameSync(from, to);
  };
  syncBuiltinESMExports();
  try {
    return await action();
  } finally {
    fs.renameSync = renameSync;
    syncBuiltinESMExports();
  }
}
