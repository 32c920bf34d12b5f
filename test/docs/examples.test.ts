import { readFileSync } from "node:fs";
import { join } from "node:path";
import { transformSync } from "esbuild";
import { describe, expect, test } from "vitest";
import { makeHome, ROOT } from "../support/home.js";
import { consumer, HAS_PYTHON } from "../support/programs.js";
import { served } from "../support/service.js";

// Each block of a page is a program of its own, and they run in order against one server. A block with a title is
// saved as that file, and one after `<!-- not run -->` is passed over. What follows a `→` must be in the output.
const BLOCK = /(<!-- not run -->\s*)?^```(\w+)(?: title="(.+?)")?\n(.*?)^```$/gms;

describe.each(["api", "sdks", "declared-memory"])("docs/%s.md", async (name) => {
  const page = readFileSync(join(ROOT, `docs/${name}.md`), "utf8");
  const home = makeHome();
  const url = (await served(home, ["memory"])).urls.memory as string;
  const run = consumer(home, url);
  const runners: Record<string, (code: string, line: number) => Promise<string>> = {
    ts(code, line) {
      home.write(`line-${line}.mts`, code);
      return run(process.execPath, home.write("example.mjs", transformSync(code, { loader: "ts" }).code));
    },
    python: (code) => run("python3", "-c", code),
    sh: (code) => run("bash", "-euo", "pipefail", "-c", code),
  };
  const typed: string[] = [];

  for (const { 1: notRun, 2: language = "", 3: file, 4: code = "", index } of page.matchAll(BLOCK)) {
    const line = page.slice(0, index).split("\n").length;
    const runner = runners[language];
    if (file) home.write(file, code);
    if (file || notRun || !runner) continue;
    if (language === "ts") typed.push(`line-${line}.mts`);
    test.skipIf(language === "python" && !HAS_PYTHON)(`the ${language} example at line ${line} runs`, async () => {
      const output = await runner(code.replace(/(?:127\.0\.0\.1|localhost):8492/g, new URL(url).host), line);
      for (const [, shown] of code.matchAll(/(?:\/\/|#) → (.+)/g)) expect(output).toContain(shown);
    });
  }

  test.runIf(process.env.CI && typed.length > 0)("its TypeScript is well typed", async () => {
    const options = "--noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node".split(" ");
    expect(await run(process.execPath, join(ROOT, "node_modules/typescript/bin/tsc"), ...options, ...typed)).toBe("");
  });
});
