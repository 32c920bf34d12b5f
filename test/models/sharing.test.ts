import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { Pool } from "../../models/pool.js";
import { RightOfWay } from "../../models/right-of-way.js";

afterEach(() => vi.useRealTimers());

test("a pool makes contexts on demand, lends each to one task, and frees them when idle", async () => {
  vi.useFakeTimers();
  const make = vi.fn(async () => ({ busy: false, dispose: vi.fn(async () => {}) }));
  const pool = new Pool(2, make, 1000);
  const task = async (context: Awaited<ReturnType<typeof make>>) => {
    expect(context.busy).toBe(false);
    context.busy = true;
    await Promise.resolve();
    context.busy = false;
    return context;
  };
  const used = new Set(await Promise.all(Array.from({ length: 9 }, () => pool.use(task))));
  expect(used.size).toBe(2);
  vi.advanceTimersByTime(1000);
  for (const context of used) expect(context.dispose).toHaveBeenCalledOnce();
  expect(used).not.toContain(await pool.use(task));
});

test("a context that cannot be made costs the pool no place", async () => {
  const make = vi.fn(async () => ({ dispose: async () => {} })).mockRejectedValueOnce(new Error("no memory"));
  const pool = new Pool(1, make);
  const results = await Promise.allSettled([1, 2].map((n) => pool.use(async () => n)));
  expect(results).toMatchObject([{ status: "rejected" }, { value: 2 }]);
});

test("background work waits for a query, but not for ever", async () => {
  const way = new RightOfWay();
  const events: string[] = [];
  void way.take(() => new Promise(() => {}));
  setTimeout(() => events.push("query still running"), 100);
  await way.giveWay(async () => events.push("step"));
  expect(events).toEqual(["query still running", "step"]);
});

test("under steady queries, quick steps are followed by short pauses", async () => {
  const way = new RightOfWay();
  void way.take(() => new Promise(() => {}));
  await way.giveWay(async () => {});
  const steps = Promise.all(Array.from({ length: 50 }, () => way.giveWay(async () => {})));
  // With the longest pause before each, they would take 25 seconds.
  expect(await Promise.race([steps, sleep(10_000, [], { ref: false })])).toHaveLength(50);
});

test.each<[string, (way: RightOfWay) => unknown]>([
  ["query", (way) => way.take(async () => {})],
  ["write", (way) => way.keepCoreFree()],
])("background steps run side by side, but in single file just after a %s", async (_, call) => {
  const way = new RightOfWay();
  async function twoSteps() {
    let events = "";
    const step = async () => {
      events += "(";
      await new Promise((done) => setTimeout(done));
      events += ")";
    };
    await Promise.all([way.giveWay(step), way.giveWay(step)]);
    return events;
  }
  expect(await twoSteps()).toBe("(())");
  await call(way);
  expect(await twoSteps()).toBe("()()");
});

test("among a crowd of queries, a step does not wait for a quiet that will not come", async () => {
  const way = new RightOfWay();
  for (let nth = 0; nth < 3; nth++) void way.take(() => new Promise(() => {}));
  const step = vi.fn(async () => {});
  void way.giveWay(step);
  expect(step).toHaveBeenCalledOnce();
});
