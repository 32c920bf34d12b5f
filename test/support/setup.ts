import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

// Even a test that forgets to make its own HOME cannot reach the real one.
const home = mkdtempSync(join(tmpdir(), "stillroom-home-"));
process.env.HOME = home;
for (const name of Object.keys(process.env)) {
  if (/^(XDG_|CLAUDE_|CODEX_|OPENCLAW_|HERMES_|STILLROOM_(?!MODELS|TEST))/.test(name)) delete process.env[name];
}
process.env.STILLROOM_MODELS ??= join(import.meta.dirname, "../../node_modules/.cache/stillroom-models");
afterAll(() => rmSync(home, { recursive: true, force: true }));

fc.configureGlobal({ seed: 8492 });
