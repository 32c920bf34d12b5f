import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { LIMITS } from "../../notes/limits.js";
import { BIN, makeHome } from "../support/home.js";

/** Runs the command on this input, and leaves its standard input open unless told to end it. */
function piped(args: string[], input: string | Buffer, { end = true } = {}) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((done) => {
    const child = execFile(process.execPath, [BIN, ...args], { env: makeHome().env }, (_, stdout, stderr) =>
      done({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin?.on("error", () => {})[end ? "end" : "write"](input);
  });
}

test("`remember -` reads UTF-16, and refuses what it would garble", async () => {
  const { stdout } = await piped(["remember", "-", "--json"], Buffer.from("\uFEFFCafé at five\r\n", "utf16le"));
  expect(readFileSync(JSON.parse(stdout).path, "utf8")).toContain("Café at five");
  expect(await piped(["remember", "-"], Buffer.from("Café at five", "latin1"))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("not UTF-8"),
  });
});

test.each([[["remember", "-"]], [["mcp"]]])("%j ends, and says why, on input without end", async (args) => {
  expect(await piped(args, "x".repeat(3 * LIMITS.requestBytes), { end: false })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/\d+ bytes/),
  });
});
