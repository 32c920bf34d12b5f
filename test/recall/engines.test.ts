import { once } from "node:events";
import { rmSync } from "node:fs";
import { connect, createServer, type Socket } from "node:net";
import { beforeAll, describe, expect, test } from "vitest";
import type { Indexes } from "../../indexers/indexes.js";
import { search } from "../../recall/search.js";
import type { Home } from "../support/home.js";
import { found, indexed } from "../support/indexes.js";
import { ON_CLUSTER, OPENSEARCH } from "../support/opensearch.js";

const NOTES: Record<string, string> = {
  "ticket.md": "Ticket OPS-0412 is about the pump.",
  "ticket-decoy.md": "# Ops\nThe ops rota: ops desk, room 0412, ops phone.",
  "rollout.md": "We deploy blue-green to keep the shop up during a long and tiresome release.",
  "paint.md": "# Blue and green\nGreen paint, blue paint, more green, and a blue door.",
  "version.md": "Pinned at v4.10.2 after the outage that took most of a weekend.",
  "version-decoy.md": "Tried 2.10.4, then 10.4.2, then 14.10.2.",
  "path.md": "The retry loop is in /work/app/src/net/dial.ts:40.",
  "path-decoy.md": "The net effect: dial down src maps in ts builds. Net, dial, src.",
  "package.md": "Jobs go through @acme/queue.",
  "package-decoy.md": "Acme has a queue at the Acme gate; the queue is long.",
  "mount.md": "Mount nas:2049 at boot.",
  "mount-decoy.md": "By 2049 the nas will be full. The nas is old.",
  "boot.md": "The laptop won't boot. FIXME: cache is NOT cleared. Say hello.",
  "cpp.md": "The engine is written in C++.",
  "csharp.md": "The launcher is written in C#.",
  "c.md": "# C\nThe driver is written in C. Plain C, as C should be.",
  "works.md": "🚧 The bridge is closed.",
  "operator.md": "Assign a default with ||= here.",
  "camel.md": "Call parseRetryHeader first.",
  "chinese.md": "昨晚的备份任务失败了",
  "japanese.md": "昨日の障害を調べた",
  "korean.md": "어제 백업이 실패했다",
  "dessert.md": `${"Filler sentence goes here. ".repeat(30)}Serve the cre\u0300me cold.`,
  "street.md": "Die Straße nach Łódź.",
  "window.md": "Backup window: 02:30",
  "named/Greenhouse heater.md": "---\naliases: [polytunnel]\ntags: [frost]\n---\nSet it to five degrees.",
  "red-fox.md": "The quick red fox jumps.",
  "fox-red.md": "A fox, quick and red, sleeps in staging.",
  "flag.md": "Locate logs with find -name on the server.",
  "long.md": `${Array.from({ length: 80 }, (_, nth) => `## Part ${nth}\n\nNothing much.`).join("\n\n")}\n\nThe rhubarb is last.`,
  "distilled/database.md": "The shop keeps its orders in postgres, on the machine under the stairs, beside the router.",
  ...Object.fromEntries(
    Array.from({ length: 500 }, (_, nth) => [`d${nth}.md`, `---\ntier: session\n---\npostgres postgres ${nth}x`]),
  ),
};

const synced = async (indexes: Indexes) => {
  await indexes.refresh();
  await (await indexes.cluster())?.catchUp();
};

describe.for([
  ["FTS5", {}],
  ["OpenSearch", ON_CLUSTER],
] as const)("%s", ([engine, config]) => {
  describe.skipIf(engine === "OpenSearch" && !OPENSEARCH)("keyword search", () => {
    let home: Home;
    let indexes: Indexes;
    beforeAll(async () => {
      ({ home, indexes } = await indexed(NOTES, config));
      await synced(indexes);
    });

    test.each([
      ["OPS-0412", "ticket.md"],
      ["blue-green", "rollout.md"],
      ["4.10.2", "version.md"],
      ['"4.10.2"', "version.md"],
      ["src/net/dial.ts", "path.md"],
      ["@acme/queue", "package.md"],
      ["nas:2049", "mount.md"],
      ["won’t boot?", "boot.md"],
      ["FIXME: cache", "boot.md"],
      ['say "hello', "boot.md"],
      ["NOT", "boot.md"],
      ["C++", "cpp.md"],
      ["c#", "csharp.md"],
      ["C", "c.md"],
      ["🚧", "works.md"],
      ["||=", "operator.md"],
      ["retry header", "camel.md"],
      ["parseretryheader", "camel.md"],
      ["备份", "chinese.md"],
      ["备份失败原因", "chinese.md"],
      ["障害", "japanese.md"],
      ["백업", "korean.md"],
      ["creme", "dessert.md"],
      ["cr\u00E8me", "dessert.md"],
      ["strasse lodz", "street.md"],
      ["what did we decide about the backup window", "window.md"],
      ["bakcup windwo", "window.md"],
      ["greenhouse", "Greenhouse heater.md"],
      ["polytunnel", "Greenhouse heater.md"],
      ["frost", "Greenhouse heater.md"],
      ["find -name", "flag.md"],
      ["rhubarb", "long.md"],
    ])("%s finds %s first", async (query, file) => {
      const { hits, degraded } = await search(indexes, query, { mode: "keyword" });
      expect([hits[0]?.path.endsWith(`/${file}`), degraded], hits.map((hit) => hit.file).join()).toEqual([true, []]);
    });

    test.each(["(", "a, b", '"', "* OR", "a/b (", "-", "\\", "\0", "NEAR(", "word ".repeat(1500)])(
      "%#: syntax is only text",
      async (query) => {
        expect((await search(indexes, query, { mode: "keyword" })).degraded).toEqual([]);
      },
    );

    test("quotes require a phrase, and a minus rules a word out", async () => {
      expect(await found(indexes, '"red fox"')).toEqual(["red-fox.md"]);
      expect(await found(indexes, "fox -staging")).toEqual(["red-fox.md"]);
      expect(await found(indexes, 'fox -"red fox"')).toEqual(["fox-red.md"]);
      expect((await search(indexes, '"fox quickly sleeps"', { mode: "keyword" })).notices).toContain(
        "No note has the quoted words in that order.",
      );
    });

    test("a snippet shows the match in the note's own spelling, with the cut marked", async () => {
      const [hit] = (await search(indexes, "creme", { mode: "keyword" })).hits;
      expect(hit?.text).toMatch(/^….*cre\u0300me cold\.$/);
      expect(hit?.text.length).toBeLessThanOrEqual(500);
    });

    test("filters come before the limit, and digests do not fill the page", async () => {
      expect(await found(indexes, "postgres", { filter: { tiers: ["distilled"] }, limit: 1 })).toEqual(["database.md"]);
      expect(await found(indexes, "postgres")).toContain("database.md");
    });

    test("a note that shrinks or goes leaves nothing behind", async () => {
      home.note("long.md", "Only gooseberries now.");
      rmSync(home.note("works.md", ""));
      await indexes.refresh();
      expect(await found(indexes, "gooseberries")).toEqual(["long.md"]);
      await synced(indexes);
      expect(await found(indexes, "rhubarb 🚧")).toEqual([]);
      if (engine === "OpenSearch") expect(await documentsIn(indexes)).toBe(indexes.metadata.count());
    });
  });
});

async function documentsIn(indexes: Indexes) {
  const reply = await fetch(`${OPENSEARCH}/${await (await indexes.cluster())?.alias()}/_count`);
  return ((await reply.json()) as { count: number }).count;
}

describe.skipIf(!OPENSEARCH)("a cluster", () => {
  test("ranks as FTS5 does", async () => {
    const { home, indexes } = await indexed(NOTES);
    const ask = () =>
      Promise.all(
        ["blue door", "written in C", "nas boot"].map((query) => search(indexes, query, { mode: "keyword" })),
      );
    const local = await ask();
    home.configure(ON_CLUSTER);
    indexes.reopen(home.settings);
    await synced(indexes);
    expect(await ask()).toEqual(local);
  });

  test("is shared by two installations that never see each other's notes, even through a rebuild", async () => {
    const [one, two] = [
      await indexed({ "one.md": "walrus" }, ON_CLUSTER),
      await indexed({ "two.md": "walrus", "more.md": "kiln" }, ON_CLUSTER),
    ];
    for (const { indexes } of [one, two]) await synced(indexes);
    await one.indexes.refresh(undefined, { rebuild: true });
    expect(await found(one.indexes, "walrus")).toEqual(["one.md"]);
    await synced(one.indexes);
    expect([await documentsIn(one.indexes), await documentsIn(two.indexes)]).toEqual([1, 2]);
    expect(await found(two.indexes, "walrus")).toEqual(["two.md"]);
  });

  test("that loses documents is filled again", async () => {
    const { indexes } = await indexed({ "a.md": "walrus" }, ON_CLUSTER);
    await synced(indexes);
    const request = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: '{"query":{"match_all":{}}}',
    };
    await fetch(`${OPENSEARCH}/${await (await indexes.cluster())?.alias()}/_delete_by_query?refresh`, request);
    await synced(indexes);
    expect(await found(indexes, "walrus")).toEqual(["a.md"]);
  });

  test("that is down is stood in for by FTS5, which says so, and catches up when it returns", async () => {
    const sockets = new Set<Socket>();
    const relay = createServer((socket) => {
      const upstream = connect(Number(new URL(OPENSEARCH).port), "127.0.0.1");
      for (const end of [socket, upstream]) sockets.add(end.on("error", () => {}));
      socket.pipe(upstream).pipe(socket);
    });
    const cut = () => {
      relay.close();
      for (const socket of sockets) socket.destroy();
    };
    await once(relay.listen(0, "127.0.0.1"), "listening");
    const { port } = relay.address() as { port: number };
    const { home, indexes } = await indexed(
      { "a.md": "walrus" },
      { opensearch: { url: `http://127.0.0.1:${port}`, timeoutSeconds: 30 } },
    );
    await synced(indexes);
    cut();
    home.note("b.md", "walrus");
    await expect(synced(indexes)).rejects.toThrow(/FTS5 answers until it is back/);
    expect(await search(indexes, "walrus", { mode: "keyword" })).toMatchObject({
      hits: { length: 2 },
      degraded: [expect.stringContaining("OpenSearch")],
    });

    await once(relay.listen(port, "127.0.0.1"), "listening");
    await synced(indexes);
    expect([await documentsIn(indexes), (await search(indexes, "walrus", { mode: "keyword" })).degraded]).toEqual([
      2,
      [],
    ]);
    cut();
  });
});
