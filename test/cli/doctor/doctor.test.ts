import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { planConnect } from "../../../cli/connect/connect.js";
import { examine } from "../../../cli/doctor/doctor.js";
import { BIN, makeHome } from "../../support/home.js";
import { ANY_PORTS, freePort, served } from "../../support/service.js";

const found = (check: string, status: string, message: RegExp, fix: RegExp) =>
  expect.objectContaining({ check, status, message: expect.stringMatching(message), fix: expect.stringMatching(fix) });

test("a sound installation has no fault, and finds a note that it knows", async () => {
  const home = makeHome();
  home.note("kiln.md", "The kiln is fired on Sundays.");
  await served(home, ["memory"]);
  await (await planConnect(home.env, "claude-code")).apply();
  const { ok, findings } = await examine(home.env);
  expect(ok).toBe(true);
  expect(findings.filter(({ status }) => status === "ok").map(({ check }) => check)).toEqual(
    expect.arrayContaining(["native", "settings", "agents", "ports", "folders", "archive", "recall", "secrets"]),
  );
  expect(findings).toContainEqual(
    expect.objectContaining({ message: expect.stringContaining("finds memory/kiln.md") }),
  );
});

test("each fault comes with its fix, and a secret is neither quoted nor changed", async () => {
  const port = await freePort();
  const squatter = createServer().listen(port, "127.0.0.1");
  onTestFinished(() => void squatter.close());
  const home = makeHome({
    ports: { ...ANY_PORTS.ports, fulltext: port },
    archive: { path: "~/nas" },
    schedule: { digest: "hourly" },
    embedding: { model: "~/gone.gguf" },
    collections: { vault: { path: "~/vault" } },
  });
  const secret = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const note = home.note("ci.md", `# CI\n\nThe token is ${secret}\n`);
  await (await planConnect(home.env, "codex")).apply();
  const hooks = join(home.path, ".codex/hooks.json");
  home.write(hooks, readFileSync(hooks, "utf8").replaceAll(process.execPath, "/gone/node"));

  const { code, stdout } = await home.cli("doctor", "--json");
  expect(code).toBe(1);
  for (const finding of [
    found("ports", "fault", new RegExp(`${port} is taken`), /ports.fulltext/),
    found("schedule", "fault", /schedule.digest/, /Correct/),
    found("archive", "fault", /nas/, /Mount/),
    found("folders", "warning", /vault does not exist/, /collection remove vault/),
    found("model", "warning", /gone.gguf/, /GGUF/),
    found("agents", "fault", /\/gone\/node/, /connect codex/),
    found("secrets", "warning", /ci.md.*line 3/, /replace/),
  ])
    expect(JSON.parse(stdout).findings).toContainEqual(finding);
  expect(stdout).not.toContain(secret.slice(4, 16));
  expect(readFileSync(note, "utf8")).toContain(secret);
});

test("a folder that does not answer in time is a fault, and is not read", async () => {
  const home = makeHome({ ...ANY_PORTS, archive: { timeoutSeconds: 0.001 }, embedding: { model: "~/gone.gguf" } });
  const { findings } = await examine(home.env);
  expect(findings).toContainEqual(found("folders", "fault", /did not answer/, /Mount/));
  expect(findings.map(({ check }) => check)).not.toContain("recall");
});

test("after a switch of Node, every command gives the one repair", async () => {
  const home = makeHome(ANY_PORTS);
  const otherNode = home.write(
    "other-node.cjs",
    `const { dlopen } = process;
     process.dlopen = (module, file) => {
       if (!file.includes("better_sqlite3")) return dlopen(module, file);
       throw Object.assign(new Error("The module '" + file + "'\\nwas compiled against a different Node.js version"), { code: "ERR_DLOPEN_FAILED" });
     };`,
  );
  for (const args of [["search", "kiln"], ["serve"], ["doctor"]]) {
    const failure = await promisify(execFile)(process.execPath, ["-r", otherNode, BIN, ...args], {
      env: home.env,
    }).catch((error) => error);
    expect(failure.code).toBe(1);
    expect(failure.stdout + failure.stderr).toContain("npm rebuild better-sqlite3 --prefix");
    expect(failure.stderr).not.toContain("    at ");
  }
});
