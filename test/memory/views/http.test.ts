import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { makeHome, ROOT } from "../../support/home.js";
import { served } from "../../support/service.js";

it("answers the examples in the guides over HTTP", { timeout: 120_000 }, async () => {
  const { post } = await served(makeHome(), ["memory"]);
  const guides = ["graph", "operations"].map((name) => readFileSync(join(ROOT, "docs", `${name}.md`), "utf8"));
  const replies: Record<string, unknown> = {};
  for (const [, name, body] of guides.join("\n").matchAll(/^api (\w+) '(.*)'$/gm))
    replies[name] = (await post(name, JSON.parse(body))).body;
  expect(replies).toMatchObject({
    relate: { changed: true },
    graph: { edges: [{ from: "Shop", relation: "depends_on", to: "Redis" }] },
    resume: { rules: [] },
    sleep: { dryRun: true, scope: { project: "shop" } },
  });
});
