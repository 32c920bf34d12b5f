import type { Input, Output } from "./operations.js";

export type RunOptions = Omit<Input<"before">, "step" | "state">;

/** Either client, or a memory in this process. */
interface Declaring {
  before(input: Input<"before">): Promise<Output<"before">>;
  after(input: Input<"after">): Promise<Output<"after"> | undefined>;
  fill(input: Input<"fill">): Promise<Output<"fill">>;
}

/** One pass through a workflow with declared memory. It only carries the run's values from one call to the next. */
export class WorkflowRun {
  /** What the nodes have found so far, by their ids. */
  readonly mem: Output<"before">["mem"] = {};
  /** Each step's output so far. */
  readonly state: Record<string, unknown> = {};
  readonly #client: Declaring;
  readonly #options: RunOptions & { run: string };

  constructor(client: Declaring, options: RunOptions) {
    this.#client = client;
    this.#options = { ...options, run: options.run ?? crypto.randomUUID() };
  }

  /** Queries the nodes that are due before this step. */
  async before(step: string): Promise<Output<"before">> {
    const found = await this.#client.before({ ...this.#options, step, state: this.state });
    Object.assign(this.mem, found.mem);
    return found;
  }

  /** The prompt with its variables filled in. */
  async fill(template: Input<"fill">["template"]): Promise<string> {
    const { ctx, persona } = this.#options;
    return (await this.#client.fill({ template, mem: this.mem, ctx, state: this.state, persona })).text;
  }

  /** Notes the step's output, and updates the nodes that are due after it. */
  after(step: string, output: unknown): Promise<Output<"after"> | undefined> {
    this.state[step] = output;
    return this.#client.after({ ...this.#options, step, state: this.state });
  }
}
