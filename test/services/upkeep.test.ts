import { expect, test } from "vitest";
import { withIndexes } from "../../indexers/indexes.js";
import { pause } from "../../services/repeat.js";
import { upkeep } from "../../services/upkeep.js";
import { makeHome } from "../support/home.js";

test("a service that watches the notes never says that nothing does, as it starts or takes new settings", async () => {
  const home = makeHome();
  await withIndexes(home.settings, async (indexes) => {
    const stopping = new AbortController();
    const said: string[] = [];
    const log = { info: (message) => said.push(message), warn: () => {}, error: () => {} };
    const working = upkeep(indexes, ["metadata"], { signal: stopping.signal, log });
    const seen = new Set([indexes.isCurrent]);
    home.configure({ scan: { everySeconds: 7 } });
    for (let ticksAfter = 0; ticksAfter < 100; ticksAfter += said.length) {
      seen.add(indexes.isCurrent);
      await pause(2, stopping.signal);
    }
    stopping.abort();
    await working;
    expect([said, [...seen]]).toEqual([[expect.stringContaining("Settings were reloaded")], [true]]);
  });
});
