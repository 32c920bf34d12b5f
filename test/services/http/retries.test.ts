import { expect, it } from "vitest";
import { makeHome, snapshot } from "../../support/home.js";
import { startServer } from "../../support/server-process.js";
import { ANY_PORTS } from "../../support/service.js";

const CLIENTS = process.env.CI ? 32 : 4;
const WRITES = Number(process.env.STILLROOM_TEST_WRITES ?? (process.env.CI ? 1000 : 30));

it(`leaves ${WRITES} notes when ${CLIENTS} clients retry the same writes on two servers that are killed`, {
  timeout: 600_000,
}, async () => {
  const home = makeHome(ANY_PORTS);
  const servers = await Promise.all([startServer(home), startServer(home)]);
  const acknowledged = new Map<number, Set<string>>();
  let restarting: Promise<void> | undefined;

  async function restart() {
    await Promise.all(servers.map(({ kill }) => kill()));
    servers.splice(0, 2, ...(await Promise.all([startServer(home), startServer(home)])));
  }
  async function write(client: number, nth: number): Promise<void> {
    const body = JSON.stringify({ text: `Write number ${nth}`, externalId: `key-${nth}`, user: "ana" });
    const sending = fetch(`${servers[client % 2]?.url}/api/v1/memories`, { method: "POST", body });
    const reply: any = await sending.then((response) => response.json()).catch(() => undefined);
    if (!reply && restarting) return restarting.then(() => write(client, nth));
    expect(reply).toHaveProperty("id");
    acknowledged.set(nth, (acknowledged.get(nth) ?? new Set<string>()).add(reply.id));
    if (acknowledged.size >= WRITES / 2) restarting ??= restart();
  }
  async function run(client: number) {
    // Pairs of clients, one on each server, race for the same keys; each pair starts somewhere else.
    const start = Math.floor(client / 2) * Math.floor(WRITES / CLIENTS);
    for (let step = 0; step < WRITES; step++) await write(client, (start + step) % WRITES);
  }
  await Promise.all(Array.from({ length: CLIENTS }, (_, client) => run(client)));
  await restarting;
  await Promise.all(servers.map(({ kill }) => kill()));

  const notes = Object.entries(snapshot(home.settings.paths.notes)).filter(([name]) => name.endsWith(".md"));
  const onDisk = notes.map(([, text]) => `${/^id: (.+)/m.exec(text)?.[1]} ${/Write number (\d+)/.exec(text)?.[1]}`);
  expect(onDisk).toHaveLength(WRITES);
  expect(onDisk.sort()).toEqual([...acknowledged].map(([nth, ids]) => `${[...ids]} ${nth}`).sort());
});
