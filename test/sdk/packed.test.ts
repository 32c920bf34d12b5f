import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { makeHome, ROOT } from "../support/home.js";

const PROGRAM = `
import { openStillroom } from "stillroom";
import { createClient, createResilientClient, WorkflowRun } from "stillroom/client";
import { memoryTools } from "stillroom/tools";

const [client, resilient] = [createClient(), createResilientClient()] as const;
(await resilient.recall({ query: "tea" })).hits.map(({ score }) => score.toFixed());
// @ts-expect-error: there is no such field.
await client.recall({ query: "tea", most: 1 });
// @ts-expect-error: the query is required.
await client.recall();
// @ts-expect-error: a write may have failed.
(await resilient.remember({ text: "Tea." })).id;
for (const one of [client, resilient, await openStillroom()]) {
  memoryTools(one);
  new WorkflowRun(one, { declaration: "" });
}
`;

test.runIf(process.env.CI)("the types resolve for someone who has only the tarball and its dependencies", () => {
  const home = makeHome();
  const options = { cwd: home.path, env: home.env, encoding: "utf8" } as const;
  const [tarball = ""] =
    execFileSync("npm", ["pack", "--silent", "--ignore-scripts", ROOT], options).match(/\S+\.tgz/) ?? [];
  const installed = dirname(home.write("node_modules/stillroom/package.json", ""));
  execFileSync("tar", ["xzf", tarball, "-C", installed, "--strip-components=1"], options);
  const { dependencies } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  for (const name of new Set([...Object.keys(dependencies), "@types/node"])) {
    const link = join(home.path, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), link);
  }
  const flags = "--noEmit --strict --module nodenext --target es2023 --types node".split(" ");
  const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), ...flags, home.write("program.mts", PROGRAM)];
  expect(spawnSync(process.execPath, tsc, options)).toMatchObject({ stdout: "", status: 0 });
});
