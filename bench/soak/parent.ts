// Starting Node and loading Stillroom would cost several times as much as a life's work. So this process does both once,
// and forks for each life that it reads from its input.
import crypto from "node:crypto";
import { createRequire, syncBuiltinESMExports } from "node:module";
import { createInterface } from "node:readline";
import { messageOf } from "../../notes/errors.js";
import { die, killAtWrite } from "./kill.js";
import { type Life, report, type Task } from "./life.js";
import { work } from "./worker.js";

/** One task of each kind, so that every life finds its code loaded and compiled. */
const WARM_UP: Task[] = [
  { kind: "remember", text: "A first memory.", expires: "2020-01-01" },
  { kind: "import", id: "first", text: "An imported note." },
  { kind: "correct", id: "first", text: "A corrected note.", tier: "session" },
  { kind: "undo", id: "first" },
  { kind: "digest", session: "first" },
  { kind: "promote" },
  { kind: "distil" },
  { kind: "expire" },
  { kind: "archive" },
  { kind: "undo a run" },
  { kind: "purge", id: "first" },
];

const forkAndWait: () => boolean = createRequire(import.meta.url)(process.argv[2] ?? "");

// Node draws the randomness for many UUIDs at once, and every fork would be left with the same ones.
const { randomUUID } = crypto;
crypto.randomUUID = () => randomUUID({ disableEntropyCache: true });
const arm = await killAtWrite();
syncBuiltinESMExports();

for (const round of [1, 2, 3]) await work(`${process.env.HOME}/${round}`, WARM_UP, () => {});
gc?.();

for await (const line of createInterface({ input: process.stdin })) {
  if (forkAndWait()) {
    const { home, life }: { home: string; life: Life } = JSON.parse(line);
    arm(life.killAt);
    const failed = await work(home, life.tasks, report).then(() => "it ran out of tasks", messageOf);
    die({ failed });
  }
  report("ended");
}
