import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import type { Settings } from "../notes/settings/load.js";
import { addOnUrl } from "./add-ons.js";
import { unavailable } from "./errors.js";
import { fetchedFile, type OpenOptions } from "./fetch/model-file.js";
import { onnxSource } from "./fetch/source.js";
import type { OnnxReply } from "./onnx-child.js";
import { Pool } from "./pool.js";

const MOST_PROCESSES = 8;
const IDLE_MS = 10_000;

/** The default model in a process of its own, which is started again if it ends. */
export class OnnxEncoder {
  #child: ChildProcess | undefined;

  constructor(
    private readonly args: [runtimeUrl: string, modelPath: string],
    private readonly settings: Settings,
  ) {}

  /**
   * One text at a time. The model scales its 8-bit numbers by its whole input, so in a batch a text's vector would
   * depend on its neighbours.
   */
  async encode(tokens: number[]): Promise<number[]> {
    const child = this.#child?.connected ? this.#child : this.#start();
    child.channel?.ref();
    const reply = await new Promise<OnnxReply>((resolve) => {
      child.once("message", resolve);
      child.once("disconnect", () => resolve({ failure: "its process ended" }));
      child.send(tokens, (error) => error && resolve({ failure: error.message }));
    });
    child.removeAllListeners("message").removeAllListeners("disconnect");
    // While it is idle, it keeps no command from ending. It ends with its channel.
    child.channel?.unref();
    if ("failure" in reply) throw new Error(`ONNX Runtime failed: ${reply.failure}`);
    return reply.sum;
  }

  async dispose(): Promise<void> {
    const child = this.#child;
    if (!child?.connected) return;
    child.ref();
    child.kill();
    await once(child, "exit");
  }

  #start(): ChildProcess {
    const script = createRequire(import.meta.url).resolve("#dist/models/onnx-child.js");
    // ONNX Runtime would otherwise report to its maker.
    const env = { ...this.settings.env, ORT_DISABLE_TELEMETRY: "1" };
    this.#child = fork(script, this.args, { env, execArgv: [], stdio: ["ignore", "ignore", "ignore", "ipc"] });
    // A process that cannot be started also fails the first message to it.
    this.#child.on("error", () => {}).unref();
    return this.#child;
  }
}

/** The path of the default model's ONNX build, fetched if need be. */
export function onnxModelFile(settings: Settings, options: OpenOptions): Promise<string> {
  return fetchedFile(settings, onnxSource(settings.paths), options);
}

/** An encoder for each core. Nothing is looked for or started until a passage needs one. */
export function onnxEncoders(settings: Settings): Pool<OnnxEncoder> {
  const make = async (): Promise<OnnxEncoder> => {
    const runtimeUrl = addOnUrl(settings.paths, "onnx");
    if (!runtimeUrl)
      throw unavailable("embedding.engine is onnx, which is not installed. Run `stillroom install onnx`.");
    return new OnnxEncoder([runtimeUrl, await onnxModelFile(settings, {})], settings);
  };
  return new Pool(Math.min(availableParallelism(), MOST_PROCESSES), make, IDLE_MS);
}
