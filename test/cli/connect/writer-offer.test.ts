import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeOffer, writerOffer } from "../../../cli/connect/writer-offer.js";
import { checkWriter } from "../../../cli/doctor/writer.js";
import { BIN, makeHome } from "../../support/home.js";
import { claudeSession } from "../../support/transcripts.js";

/** A home in which both agents seem to be installed. Neither is run. */
function homeWithAgents(config: object = {}) {
  const home = makeHome(config);
  for (const program of ["claude", "codex"]) home.write(`bin/${program}`, "");
  home.env.PATH = join(home.path, "bin");
  return home;
}

test("connect offers the agent as the writer, and only a yes to that question or its own flag turns it on", async () => {
  const home = homeWithAgents();
  claudeSession({ cwd: join(home.path, "shop") })
    .user("Why is the total off by a cent?")
    .edit("a.ts")
    .agent("It was rounded twice.")
    .save(home);
  const answering = (input: string) =>
    execFileSync(process.execPath, [BIN, "connect", "codex"], { env: home.env, input, stdio: "pipe" }).toString();

  expect(answering("y\nn\n")).toMatch(
    /Read by: +Codex.*secrets masked.*1 so far, about [\d,]+ tokens.*No session is sent/s,
  );
  expect((await home.cli("connect", "codex", "--yes")).stdout).toContain("--read-sessions");
  expect(home.config()).toEqual({});
  expect(await home.cli("connect", "codex", "--yes", "--read-sessions")).toMatchObject({ code: 0 });
  expect(home.config()).toEqual({ writer: { agent: "codex" }, promote: { readSessions: true } });
  expect(writerOffer(home.settings)).toBeUndefined();
});

test("a writer that was set earlier is kept, and waits for a yes", async () => {
  const home = homeWithAgents();
  const typed = "# mine\nWriter:\n  url: http://127.0.0.1:1/v1 # local\nPromote:\n  read_sessions: false\n";
  const config = home.write(".config/stillroom/config.yaml", typed);
  expect(await checkWriter(home.settings)).toMatchObject([
    { status: "warning", fix: expect.stringContaining("--read-sessions") },
  ]);

  const offer = writerOffer(home.settings, "claude-code");
  expect(offer).toEqual({ who: "the server at http://127.0.0.1:1" });
  await makeOffer(
    home.settings,
    offer as any,
    () => {},
    async () => true,
  );
  expect(readFileSync(config, "utf8")).toBe(typed.replace("false", "true"));
  expect(await checkWriter(home.settings)).toMatchObject([{ status: "ok" }]);
});
