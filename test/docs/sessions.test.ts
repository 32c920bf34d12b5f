// Types each `console` block of the README, the tutorial and the guides into a practice shell, one shell to a page, and
// compares what it prints. `…` stands for any text. `<!-- $ COMMAND -->` is run and not shown.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../support/home.js";

const START = "npm run practice";
const END_OF_OUTPUT = "--end of output--";
/** Comes only if a command is quicker than the embedder. */
const NOT_EMBEDDED = /^Some notes are not embedded yet/;

/** What differs between two runs: times, ports, ids and hashes. */
const VARYING = [
  /(?:[A-Z][a-z]+day )?\d{4}-\d\d-\d\d(?:T[\d:.]+Z| \d\d:\d\d)?/,
  /(?<=127\.0\.0\.1:)\d+/,
  /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/,
  /(?<![0-9a-z])[0-9a-f]{6,}(?![0-9a-z])/,
].map(({ source }) => source);

function stepsOf(page: string): { command: string; shown?: string }[] {
  return [...page.matchAll(/^<!-- \$ (.+?) -->$|^```console\n(.*?)^```$/gms)].flatMap(([, hidden, block]) =>
    hidden
      ? [{ command: hidden }]
      : [...block.matchAll(/^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command, shown]) => ({
          command,
          shown,
        })),
  );
}

async function openPracticeShell() {
  const shell = spawn(process.execPath, [join(ROOT, "dist/scripts/practice/shell.js")], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const closed = once(shell, "close");
  onTestFinished(async () => {
    shell.stdin.end();
    await closed;
  });
  const lines = createInterface({ input: shell.stdout })[Symbol.asyncIterator]();

  async function type(command: string) {
    shell.stdin.write(`{ ${command}\n} </dev/null 2>&1; printf '\\n%s\\n' '${END_OF_OUTPUT}'\n`);
    const printed: string[] = [];
    for (let line = await lines.next(); line.value !== END_OF_OUTPUT; line = await lines.next()) {
      if (line.done) throw new Error(`The shell ended during: ${command}`);
      if (!NOT_EMBEDDED.test(line.value)) printed.push(line.value);
    }
    return printed.join("\n").trim();
  }

  const greeting = await type(":");
  const home = await type('echo "$HOME"');
  const port = /127\.0\.0\.1:\d+/.exec(greeting)[0];
  // Claude Code names a folder after a path in this way.
  const dashed = home.replace(/[^A-Za-z0-9]/g, "-");
  return {
    greeting,
    type: async (command: string) =>
      (await type(command.replaceAll("127.0.0.1:8492", port)))
        .replaceAll(home, "/home/you")
        .replaceAll(dashed, "-home-you"),
  };
}

/** Each varying value that the page shows, with the one that was printed in its place. Undefined if the rest differs. */
function valuesIn(printed: string, shown: string) {
  const squeezed = (text: string) => text.trim().replace(/ +/g, " ");
  const parts = squeezed(shown).split(new RegExp(`(${VARYING.join("|")})`));
  const literal = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replace(/\n? ?…\n?/g, "[^]*?");
  const pattern = parts.map((part, index) => (index % 2 ? `(${VARYING.join("|")})` : literal(part))).join("");
  const values = new RegExp(`^${pattern}$`).exec(squeezed(printed))?.slice(1);
  return values?.map((value, index) => [parts[2 * index + 1], value] as const);
}

const pages = [
  "README.md",
  "docs/tutorial.md",
  ...readdirSync(join(ROOT, "docs/guides")).map((name) => `docs/guides/${name}`),
]
  .map((name) => ({ name, steps: stepsOf(readFileSync(join(ROOT, name), "utf8")) }))
  .filter(({ steps }) => steps.length > 0);

test.each(pages)("$name shows what its commands print", { timeout: 240_000 }, async ({ steps }) => {
  const shell = await openPracticeShell();
  // A later command may name an id that an earlier one printed.
  const ids = new Map<string, string>();
  for (const { command, shown } of steps) {
    const typed = command.replace(/\b[0-9a-f]{8,}\b/g, (id) => ids.get(id) ?? id);
    const printed = command.startsWith(START) ? shell.greeting : await shell.type(typed);
    if (shown === undefined) continue;
    const values = valuesIn(printed, shown);
    if (!values) expect.soft(printed, command).toBe(shown.trim());
    for (const [id, value] of values ?? []) ids.set(id, value);
  }
});

test("output that differs in anything but times and ids does not match", () => {
  const shown = "promote: 1 promoted (run promote-764677ec)\n…\ndone on 2026-03-04";
  expect(valuesIn("promote: 1 promoted (run promote-0a1b2c3d)\na\nb\ndone on 2030-01-01", shown)).toEqual([
    ["764677ec", "0a1b2c3d"],
    ["2026-03-04", "2030-01-01"],
  ]);
  expect(valuesIn("promote: 2 promoted (run promote-0a1b2c3d)\ndone on 2030-01-01", shown)).toBeUndefined();
});
