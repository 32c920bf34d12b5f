import { existsSync } from "node:fs";
import { join } from "node:path";
import { commandName } from "../notes/command.js";
import type { Settings } from "../notes/settings/load.js";
import { addOnUrl } from "./add-ons.js";

/** Files that NVIDIA's and AMD's drivers make: on Linux, and under WSL. */
const DRIVER_FILES = ["/dev/nvidiactl", "/dev/kfd", "/usr/lib/wsl/lib/libcuda.so.1"];

/** llama.cpp has CUDA and Vulkan builds for x64 alone. On a Mac, Metal is part of the ordinary build. */
export const HAS_GPU_BUILDS: boolean = process.arch === "x64" && ["linux", "win32"].includes(process.platform);

/** How to put a GPU to work, if there is one that a local model would use but for the missing build. */
export function gpuSuggestion({ embedding, reranker, writer, paths, env }: Settings): string | undefined {
  const isWanted =
    (embedding.gpu && !embedding.url) ||
    (reranker.gpu && reranker.model) ||
    (writer.gpu && writer.model && !writer.url && !writer.agent);
  const drivers = env.SystemRoot ? [join(env.SystemRoot, "System32", "nvcuda.dll")] : DRIVER_FILES;
  if (!HAS_GPU_BUILDS || !isWanted || !drivers.some(existsSync) || addOnUrl(paths, "gpu")) return undefined;
  return `This machine has a GPU that is not being used. \`${commandName(env)} install gpu\` fetches the builds for it.`;
}
