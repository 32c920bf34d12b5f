import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Short files that run long. Vitest starts the largest files first, so these would run last, beside an idle core. */
const LONG_RUNNING = /\/(?:retries|schemathesis|up|add-ons|crashes\/jobs)\.test\.ts$/;

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isLong = ({ moduleId }: TestSpecification): number => Number(LONG_RUNNING.test(moduleId));
    return (await super.sort(files)).sort((a, b) => isLong(b) - isLong(a));
  }
}

export default defineConfig({
  test: {
    // Running every real agent takes too long for the usual set, and is left to .ci/every-agent.
    include: [process.env.STILLROOM_TEST_EVERY_AGENT ? "test/agents/*.long.ts" : "test/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    testTimeout: 60_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    sequence: { sequencer: LongestFirst },
  },
});
