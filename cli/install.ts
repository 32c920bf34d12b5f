import { Argument, type Command } from "commander";
import { StillroomError } from "../notes/errors.js";
import type { Settings } from "../notes/settings/load.js";
import type { Terminal } from "./terminal.js";

const HELP = `
  gpu   llama.cpp's CUDA and Vulkan builds (about 800 MB)
  onnx  ONNX Runtime, which embeds faster on a CPU (about 320 MB). It also sets embedding.engine`;

export function addInstallCommand(program: Command, terminal: Terminal): void {
  program
    .command("install")
    .summary("fetch what makes embedding faster")
    .addArgument(new Argument("<add-on>", "what to fetch").choices(["gpu", "onnx"]))
    .addHelpText("after", HELP)
    .action(async (addOn: "gpu" | "onnx") => {
      const settings = await terminal.settings();
      const outcome = await (addOn === "gpu" ? installGpu(settings) : installOnnx(settings, terminal));
      terminal.print({}, outcome, String);
    });
}

const RESTART = "If the services are running, restart them: `stillroom up`.";

async function installGpu(settings: Settings): Promise<string> {
  if (!(await import("../models/gpu.js")).HAS_GPU_BUILDS)
    return "There is no further GPU build for this platform. On Apple silicon, Metal is used already.";
  const { addOnFolder, installAddOn } = await import("../models/add-ons.js");
  await installAddOn(settings, "gpu");
  const { gpu } = await (await import("../models/llama.js")).startLlama(settings.paths, true);
  const found = gpu
    ? `Models now run on ${gpu}. ${RESTART}`
    : "They found no GPU that works, so models still run on the CPU. They need a CUDA runtime or a Vulkan driver.";
  return `The GPU builds are in ${addOnFolder(settings.paths, "gpu")}.\n${found}`;
}

async function installOnnx(settings: Settings, terminal: Terminal): Promise<string> {
  if (settings.embedding.model || settings.embedding.url) {
    const message = "ONNX Runtime runs the default model only. Unset embedding.model and embedding.url first.";
    throw new StillroomError("invalid_settings", message);
  }
  const [{ addOnFolder, installAddOn }, { onnxModelFile }, { openEmbedder }, { openMeter }, { setSettings }] =
    await Promise.all([
      import("../models/add-ons.js"),
      import("../models/onnx.js"),
      import("../models/embedder.js"),
      import("../services/meter.js"),
      import("./edit/settings.js"),
    ]);
  await installAddOn(settings, "onnx");
  const meter = openMeter(terminal.say);
  const fetching = { onProgress: meter.show };
  await onnxModelFile(settings, fetching).finally(meter.clear);
  // The setting is changed only once the engine is known to work here.
  const trial: Settings = { ...settings, embedding: { ...settings.embedding, engine: "onnx" } };
  const embedder = await openEmbedder(trial, fetching).finally(meter.clear);
  await embedder.embedPassages(["ready"]).finally(embedder.close);
  await setSettings(settings.paths, { "embedding.engine": "onnx" });
  return `ONNX Runtime is in ${addOnFolder(settings.paths, "onnx")}, and now embeds the passages.\n${RESTART}`;
}
