import { describe, expect, it } from "vitest";
import { namesIn } from "../../../indexers/graph/names.js";

const found = (text: string) => [...namesIn(text)].map(([name, type]) => `${type} ${name}`);

describe("the names in a text", () => {
  it.each([
    ["Alice prefers Postgres over MySQL.", ["name Alice", "name Postgres", "name MySQL"]],
    ["The Home Assistant box is with Zoë Müller on Monday.", ["name Home Assistant", "name Zoë Müller"]],
    ["Deploys are slow. Caching helps.", ["opener Deploys"]],
    ["Ask Bo. I don't know, and Don't guess.", ["name Bo"]],
    [
      "Edit src/app.ts, README.md and /etc/caddy/Caddyfile.",
      ["file src/app.ts", "file README.md", "file /etc/caddy/Caddyfile"],
    ],
    [
      "It reads MAX_RETRIES and retry_count, per OPS-142.",
      ["identifier MAX_RETRIES", "identifier retry_count", "identifier OPS-142"],
    ],
    ["Call `openStore()` in `db.py`, not `npm run build`.", ["identifier openStore", "file db.py"]],
    ["It is on nas.lan, e.g. version 1.2.3, and/or https://example.com/A/b.", ["identifier nas.lan"]],
    ["It said `FATAL ERROR: Allocation failed` at 4 GB, so STOP RETRYING.", []],
    [
      "The CLI opens PRs on `main` with `json`, at `9c41e07`; Polished the Test Plan in `ripgrep`.",
      ["identifier ripgrep"],
    ],
    ["It is in @docs/kiln.md, and `fan.ts:12-20`.", ["file docs/kiln.md", "file fan.ts"]],
    ["See [the plan](../notes/plan.md).", []],
  ])("%s", (text, names) => expect(found(text)).toEqual(names));
});
