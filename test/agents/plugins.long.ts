import { test } from "vitest";
import { expectPluginToWork } from "../support/agents/plugins.js";
import { whyNot } from "../support/agents/real-agent.js";

test("the real gemini installs its plugin from this folder, and has memory", { timeout: 300_000 }, async ({ skip }) => {
  skip(Boolean(whyNot("gemini")), whyNot("gemini"));
  await expectPluginToWork("gemini");
});
