import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { afterAll } from "vitest";
import { parse, stringify } from "yaml";
import { loadSettings } from "../../notes/settings/load.js";

export const ROOT = resolve(import.meta.dirname, "../..");
export const BIN = join(ROOT, "dist/services/cli/main.js");

const made: string[] = [];
afterAll(() => {
  for (const path of made) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
});

export type Home = ReturnType<typeof makeHome>;

/** A temporary HOME with the given config.yaml, removed when the test file ends. */
export function makeHome(config: object = {}) {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "stillroom-test-")));
  made.push(path);
  const env = { ...process.env, HOME: path } as Record<string, string>;

  /** Writes a file, given relative to this HOME or absolutely, and returns its path. */
  function write(file: string, content: string | Uint8Array) {
    const target = resolve(path, file);
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, content);
    return target;
  }
  const configure = (values: object) => write(".config/stillroom/config.yaml", stringify(values));
  configure(config);

  return {
    path,
    env,
    write,
    configure,
    config: () => parse(readFileSync(join(path, ".config/stillroom/config.yaml"), "utf8")),
    get settings() {
      return loadSettings(env);
    },
    /** Writes a working note. */
    note: (name: string, content: string | Uint8Array) => write(join(".claude/memory", name), content),
    /** Runs the built command. */
    cli: (...args: string[]) =>
      new Promise<{ code: number; stdout: string; stderr: string }>((done) => {
        const child = execFile(process.execPath, [BIN, ...args], { env, cwd: path }, (_, stdout, stderr) =>
          done({ code: child.exitCode ?? -1, stdout, stderr }),
        );
        child.stdin?.end();
      }),
  };
}

/** Every file below a folder, by relative path, with its bytes as text. */
export function snapshot(folder: string) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(paths.map((path) => [path.slice(folder.length + 1), readFileSync(path, "latin1")]));
}

/** A job's run, which collects what it explains in `lines`. */
export function makeRun(options: object = {}) {
  const lines: string[] = [];
  return {
    id: "test-run",
    now: new Date(),
    dryRun: false,
    lines,
    explain: (line: string) => void lines.push(line),
    ...options,
  };
}
