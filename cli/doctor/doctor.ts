import { messageOf } from "../../notes/errors.js";
import type { Environment } from "../../notes/paths.js";
import type { Settings } from "../../notes/settings/load.js";
import { checkAgents } from "./agents.js";
import { type Finding, fault, ok } from "./finding.js";
import { checkNative, nativeFault } from "./native.js";

export interface Report {
  /** No check found a fault. */
  ok: boolean;
  findings: (Finding & { check: string })[];
}

/** Runs every check that can run. Each loads its own code, so one broken module silences no other. No note is changed. */
export async function examine(env: Environment): Promise<Report> {
  const findings: Report["findings"] = [];
  /** Whether the check found no fault. */
  async function run(
    check: string,
    look: () => Promise<Finding[]>,
    fix = "Put that right, and run `stillroom doctor` again.",
  ): Promise<boolean> {
    const found = await look().catch((error) => [nativeFault(error) ?? fault(messageOf(error), fix)]);
    findings.push(...found.map((finding) => ({ check, ...finding })));
    return found.every(({ status }) => status !== "fault");
  }
  async function examineWith(settings: Settings): Promise<void> {
    if (env.STILLROOM_URL) {
      await run("server", async () => (await import("./server.js")).checkServer(settings));
      return;
    }
    await run("collections", async () => (await import("./collections.js")).checkCollections(settings));
    await run("ports", async () => (await import("./ports.js")).checkPorts(settings));
    const mayRead = await run("folders", async () => (await import("./mounts.js")).checkFolders(settings));
    if (!hasSqlite) return;
    await run("schedule", async () => (await import("./schedule.js")).checkSchedule(settings), "Correct that setting.");
    await run(
      "archive",
      async () => (await import("./mounts.js")).checkArchive(settings),
      "Mount it, or change archive.path in config.yaml.",
    );
    await run("model", async () => (await import("./model.js")).checkModel(settings));
    await run("writer", async () => (await import("./writer.js")).checkWriter(settings));
    // A hung folder would hang these too.
    if (!mayRead) return;
    await run(
      "recall",
      async () => (await import("./recall.js")).checkRecall(settings),
      "Run `stillroom index --rebuild`.",
    );
    await run("health", async () => (await import("./health.js")).checkHealth(settings));
    await run("secrets", async () => (await import("./secrets.js")).checkSecrets(settings));
  }

  const hasSqlite = await run("native", checkNative);
  let settings: Settings | undefined;
  const load = async (): Promise<Finding[]> => {
    settings = (await import("../../notes/settings/load.js")).loadSettings(env);
    return [ok(`${settings.collections.length} collections, and no mistake in ${settings.paths.config}.`)];
  };
  await run("settings", load, "Correct that setting.");
  await run("agents", () => checkAgents(env));
  if (settings) await examineWith(settings);
  return { ok: findings.every(({ status }) => status !== "fault"), findings };
}
