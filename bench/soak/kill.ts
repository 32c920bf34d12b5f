// Sends this process SIGKILL at its nth write. A timer would depend on the machine's load.
import fs from "node:fs";
import { open } from "node:fs/promises";
import Database from "better-sqlite3";
import { type Report, report } from "./life.js";

type Methods = Record<string, (...args: unknown[]) => unknown>;

/** A statement changes a few pages in memory, so only one in this many counts as a write. */
const STATEMENTS_PER_WRITE = 8;

export function die(lastWords: Report): void {
  report(lastWords);
  // In a fork, `process.pid` is still the parent's.
  process.kill(Number(fs.readlinkSync("/proc/self")), "SIGKILL");
}

/** Returns the function that starts the count. */
export async function killAtWrite(): Promise<(nth: number) => void> {
  let left = Number.POSITIVE_INFINITY;
  const count = (weight: number): void => {
    left -= weight;
    if (left > 0) return;
    die("killed");
  };
  /** The kill comes once the call has returned, when an asynchronous one is under way on another thread. */
  function watch(owner: object, names: string[], weight = 1): void {
    for (const name of names) {
      const real = (owner as Methods)[name];
      (owner as Methods)[name] = function (this: unknown, ...args) {
        const result = real?.apply(this, args);
        count(weight);
        return result;
      };
    }
  }
  const [file, database] = [await open(process.execPath), new Database()];
  watch(fs.promises, ["writeFile", "rename", "rm", "utimes"]);
  watch(fs, ["writeFileSync", "renameSync", "rmSync", "linkSync"]);
  watch(Object.getPrototypeOf(file), ["write", "writeFile", "sync"]);
  watch(Object.getPrototypeOf(database.prepare("SELECT 1")), ["run"], 1 / STATEMENTS_PER_WRITE);
  await file.close();
  database.close();
  return (nth) => {
    left = nth;
  };
}
