import { execFile } from "node:child_process";
import { expect, it } from "vitest";
import { makeHome } from "../../support/home.js";
import { startServer } from "../../support/server-process.js";
import { ANY_PORTS } from "../../support/service.js";

it.skipIf(!process.env.CI)(
  "gives schemathesis no 500, and no reply outside the document",
  { timeout: 300_000 },
  async () => {
    const home = makeHome(ANY_PORTS);
    const { url } = await startServer(home);
    const checks = ["--checks", "not_a_server_error,response_schema_conformance"];
    const effort = ["--phases", "fuzzing", "--max-examples", "15", "--seed", "1", "--suppress-health-check", "all"];
    const { error, report } = await new Promise<{ error: unknown; report: string }>((done) => {
      const args = ["run", `${url}/openapi.json`, ...checks, ...effort];
      execFile("schemathesis", args, { cwd: home.path }, (error, report) => done({ error, report }));
    });
    expect(error, report).toBeNull();
  },
);
