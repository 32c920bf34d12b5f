import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";
import { FOLDER_VARIABLE } from "../../notes/agents.js";

// Even a test that forgets to make its own HOME cannot reach the real one.
const home = mkdtempSync(join(tmpdir(), "stillroom-home-"));
process.env.HOME = home;
for (const name of Object.keys(process.env)) {
  if (FOLDER_VARIABLE.test(name) || /^(CLAUDE_|CODEX_|STILLROOM_(?!MODELS|TEST))/.test(name)) delete process.env[name];
}
process.env.STILLROOM_MODELS ??= join(import.meta.dirname, "../../node_modules/.cache/stillroom-models");
afterAll(() => rmSync(home, { recursive: true, force: true }));

fc.configureGlobal({ seed: 8492 });
