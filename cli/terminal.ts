import type { Environment } from "../notes/paths.js";
import type { Settings } from "../notes/settings/load.js";

/** Exit statuses, distinct so that cron and scripts can tell them apart. */
export const EXIT = { done: 0, failed: 1, usage: 2, partlyDone: 3, noArchive: 10, locked: 11, interrupted: 130 };

/** What every command is given. Commands import their work inside their action, so each loads only what it needs. */
export interface Terminal {
  env: Environment;
  settings(): Promise<Settings>;
  /** Prints a result: as JSON if asked, else as `format` words it. */
  print<T>(options: { json?: boolean }, result: T, format: (result: T) => string): void;
  /** Progress, warnings and errors, on stderr. */
  say(line: string): void;
}

export function openTerminal(env: Environment): Terminal {
  return {
    env,
    settings: async () => (await import("../notes/settings/load.js")).loadSettings(env),
    print(options, result, format) {
      const text = options.json ? JSON.stringify(result, null, 2) : format(result);
      if (text) process.stdout.write(`${text}\n`);
    },
    say: (line) => void process.stderr.write(`${line}\n`),
  };
}
