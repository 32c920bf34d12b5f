export interface Disposable {
  dispose(): Promise<void>;
}

/** Up to `size` contexts, each made when it is needed and lent to one task at a time, in the order asked. */
export class Pool<Context extends Disposable> {
  private readonly free: Context[] = [];
  private readonly waiting: (() => void)[] = [];
  private running = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  /** With `idleMs`, the contexts are disposed after so long unused. */
  constructor(
    private readonly size: number,
    private readonly make: () => Promise<Context>,
    private readonly idleMs?: number,
  ) {}

  async use<T>(task: (context: Context) => Promise<T>): Promise<T> {
    clearTimeout(this.idleTimer);
    if (this.running < this.size) this.running++;
    else await new Promise<void>((resume) => this.waiting.push(resume));
    let context: Context | undefined;
    try {
      context = this.free.pop() ?? (await this.make());
      return await task(context);
    } finally {
      if (context) this.free.push(context);
      this.passOn();
    }
  }

  async disposeFree(): Promise<void> {
    await Promise.all(this.free.splice(0).map((context) => context.dispose()));
  }

  private passOn(): void {
    const next = this.waiting.shift();
    if (next) next();
    else if (--this.running === 0 && this.idleMs !== undefined) {
      this.idleTimer = setTimeout(() => void this.disposeFree(), this.idleMs).unref();
    }
  }
}
