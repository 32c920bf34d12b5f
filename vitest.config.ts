import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Running every real agent takes too long for the usual set, and is left to .ci/every-agent.
    include: [process.env.STILLROOM_TEST_EVERY_AGENT ? "test/agents/*.long.ts" : "test/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
  },
});
