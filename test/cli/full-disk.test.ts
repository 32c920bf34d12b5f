import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { BIN, makeHome } from "../support/home.js";

/** In a mount namespace of its own, so the small disk goes when the shell does. */
const onSmallDisk = (script: string, { path, env } = makeHome()) =>
  spawnSync("unshare", ["-rm", "sh", "-c", `mount -t tmpfs -o size=4m none "$HOME" && cd "$HOME" && ${script}`], {
    env: { ...env, HOME: path, NODE: process.execPath, BIN },
    encoding: "utf8",
  });

const canMount = onSmallDisk("true").status === 0;
if (!canMount) console.warn("The test of a full disk is skipped: it needs `unshare` and user namespaces.");

test.runIf(canMount)("on a full disk, searches answer, and writes and status name the disk", () => {
  const { stdout } = onSmallDisk(`
    run() { "$NODE" "$BIN" "$@" 2>&1; echo "exit $?"; echo ---; }
    mkdir -p .claude/memory && echo "The kiln is fired on Sundays." > .claude/memory/kiln.md
    run index --no-embed
    echo "Not indexed yet." > .claude/memory/later.md
    cat /dev/zero > filler 2>/dev/null
    run search kiln --mode keyword
    run remember "The glaze is blue."
    run status
    rm filler
    run remember "The glaze is blue."`);
  const [, search, remember, status, again] = stdout.split("---\n");
  const named = /The disk that holds \/.* is full/;
  expect(search).toMatch(/fired on Sundays.*exit 0/s);
  for (const output of [search, remember, status]) expect(output).toMatch(named);
  expect([remember, status, again].map((output) => /exit (\d+)/.exec(output)?.[1])).toEqual(["1", "0", "0"]);
  expect(stdout).not.toMatch(/SqliteError| {4}at /);
});
