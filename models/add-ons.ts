// Runtimes that are too large to install for everyone. Each is an npm project of its own beside the models, so
// fetching one needs no right to write where Stillroom is installed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { withLock } from "../notes/lock.js";
import type { Paths } from "../notes/paths.js";
import type { Settings } from "../notes/settings/load.js";
import { writeDurably } from "../notes/write.js";
import { reasonOf, unavailable } from "./errors.js";

export type AddOn = "gpu" | "onnx";

const { dependencies } = createRequire(import.meta.url)("#package");

/** A node-llama-cpp that is installed by itself brings every build for the platform, CUDA and Vulkan among them. */
const PACKAGES: Record<AddOn, { name: string; version: string }> = {
  gpu: { name: "node-llama-cpp", version: dependencies["node-llama-cpp"] },
  onnx: { name: "onnxruntime-node", version: "1.31.1" },
};

/** Named for the version, so that a release which needs another never loads this one. */
export function addOnFolder(paths: Paths, addOn: AddOn): string {
  const { name, version } = PACKAGES[addOn];
  return join(paths.models, "add-ons", `${name}-${version}`);
}

/** What to import for the add-on's package. Undefined if it is not installed. */
export function addOnUrl(paths: Paths, addOn: AddOn): string | undefined {
  const manifest = join(addOnFolder(paths, addOn), "package.json");
  return existsSync(manifest) ? pathToFileURL(createRequire(manifest).resolve(PACKAGES[addOn].name)).href : undefined;
}

/** Has npm fetch it, with the user's own npm settings and no install scripts. It appears whole or not at all. */
export function installAddOn({ paths, env }: Settings, addOn: AddOn): Promise<void> {
  const { name, version } = PACKAGES[addOn];
  const folder = addOnFolder(paths, addOn);
  const partial = `${folder}.partial`;
  const install = async (): Promise<void> => {
    if (existsSync(folder)) return;
    try {
      await writeDurably(join(partial, "package.json"), JSON.stringify({ dependencies: { [name]: version } }));
      const args = ["install", "--prefix=.", "--global=false", "--include=optional", "--ignore-scripts", "--no-audit"];
      const npm = spawn("npm", args, {
        cwd: partial,
        env,
        stdio: ["ignore", 2, 2],
        shell: process.platform === "win32",
      });
      const [status] = await once(npm, "close");
      if (status !== 0) throw new Error(`npm ended with status ${status}`);
      await rename(partial, folder);
    } catch (error) {
      throw unavailable(
        `Could not install ${name}: ${reasonOf(error)}. It needs npm, and a way to its registry.`,
        error,
      );
    } finally {
      await rm(partial, { recursive: true, force: true });
    }
  };
  // The lock lies beside the models, because several homes may share that folder.
  return withLock({ ...paths, locks: paths.models }, "install", install, Number.POSITIVE_INFINITY);
}
