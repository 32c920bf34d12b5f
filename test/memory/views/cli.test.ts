import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { createToken } from "../../../access/tokens.js";
import { PAGE_BYTES } from "../../../memory/transfer/export.js";
import { makeHome, snapshot } from "../../support/home.js";
import { freePort } from "../../support/service.js";

it("moves a memory with `export` and `import`, however the file was saved", { timeout: 120_000 }, async () => {
  const [from, to] = [makeHome(), makeHome()];
  from.note("tea.md", "# Thé\n\nAt four.\n");
  from.note("dns.md", "# DNS\n");
  expect((await from.cli("export", "-o", "out.jsonl")).stderr).toContain("2 notes exported");
  const exported = readFileSync(join(from.path, "out.jsonl"), "utf8");
  to.write("in.jsonl", Buffer.from(`\uFEFF${exported}\nnonsense\n`.replaceAll("\n", "\r\n"), "utf16le"));
  expect(await to.cli("import", "in.jsonl")).toMatchObject({
    code: 3,
    stdout: "2 imported, 0 unchanged, 0 kept, 1 refused\n",
    stderr: expect.stringContaining("Line 4: It is not JSON."),
  });
  expect(snapshot(to.settings.paths.notes)).toEqual(snapshot(from.settings.paths.notes));
});

it("imports a note too large for a request within the token's scope", async () => {
  const home = makeHome();
  home.env.STILLROOM_TOKEN = (await createToken(home.settings.paths, { user: "ana", access: "write" })).token;
  const text = "A long note.\n\n".padEnd(PAGE_BYTES + 1, " ");
  home.write("in.jsonl", JSON.stringify({ type: "note", folder: "working", path: "long.md", text }));
  expect((await home.cli("import", "in.jsonl")).stdout).toContain("1 imported");
  expect(Object.values(snapshot(home.settings.paths.notes))[0].slice(0, 100)).toContain("user: ana");
});

it.each([
  ["archive", "purge", "a"],
  ["archive", "clean"],
  ["collection", "list"],
])("says that `%s %s` leaves the server alone", async (...command) => {
  const home = makeHome();
  home.env.STILLROOM_URL = `http://127.0.0.1:${await freePort()}`;
  expect((await home.cli(...command)).stderr).toContain("this machine's notes only");
});

it("imports a file with CR line ends, and times in any zone", async () => {
  const home = makeHome();
  const times = ["2026-03-24T15:30:00+05:30", "2026-03-24 10:00:00Z"];
  const lines = times.map((modified, nth) =>
    JSON.stringify({ type: "note", folder: "working", path: `${nth}.md`, text: `Tea at ${nth}.`, modified }),
  );
  home.write("in.jsonl", lines.join("\r"));
  expect(await home.cli("import", "in.jsonl")).toMatchObject({ code: 0 });
  const saved = ["0.md", "1.md"].map((name) => statSync(join(home.settings.paths.notes, name)).mtime.toISOString());
  expect(saved).toEqual(times.map(() => "2026-03-24T10:00:00.000Z"));
});
