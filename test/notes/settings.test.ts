import { expect, test } from "vitest";
import { makeHome } from "../support/home.js";

const CONFIG = ".config/stillroom/config.yaml";

function settingsOf(text: string | Buffer) {
  const home = makeHome();
  home.write(CONFIG, text);
  return home.settings;
}

test("a BOM, CRLF or CR, UTF-16, other key case and empty sections change nothing", () => {
  const odd = "\uFEFFPorts:\r\n  MEMORY: 9000\r\n\r\nscan:\r\n  every_seconds: 7\r\narchive:\r\n";
  for (const text of [odd, Buffer.from(odd, "utf16le"), `# Mine\r${odd.slice(1).replaceAll("\n", "")}`]) {
    expect(settingsOf(text)).toMatchObject({ ports: { memory: 9000, metadata: 8490 }, scan: { everySeconds: 7 } });
  }
});

test.each([
  ["opensarch:\n  url: http://localhost:9202", /"opensarch" is not a setting. Did you mean "opensearch"\?$/],
  ["ports:\n  memory: high", /ports.memory: .*expected number/],
  ["collections:\n  work:\n    pth: x", /"collections.work.pth" is not a setting/],
  ["opensearch:\n  url: nas:9200", /opensearch.url.0: .*http:\/\//],
  [Buffer.from("archive:\n  path: ~/café", "latin1"), /not UTF-8/],
  ["ports:\n  memory:\u00A09000\n  metadata: 9001", /line 2 has a no-break space/],
  ["ports: [", /config.yaml: .*line 1/],
  [`#${"x".repeat(2 ** 20)}`, /larger than/],
])("a mistake is one line that names it (%#)", (text, message) => {
  expect(() => settingsOf(text)).toThrow(message);
  expect(() => settingsOf(text)).not.toThrow(/\n/);
});

test("collections come from the defaults, qmd and config.yaml, and qmd cannot hide Stillroom's own", () => {
  const home = makeHome({ collections: { docs: { path: "~/mine" } } });
  home.write(
    ".config/qmd/index.yml",
    "global_context: x\ncollections:\n  docs: {path: /theirs}\n  memory: {path: /elsewhere, update: git pull}\n",
  );
  const paths = Object.fromEntries(
    home.settings.collections.map(({ name, path }) => [name, path.replace(home.path, "~")]),
  );
  expect(paths).toMatchObject({
    docs: "~/mine",
    memory: "/elsewhere",
    "stillroom-memory": "~/.claude/memory",
    skills: "~/.claude/skills",
  });
});

test("digests go to scribe's folder if there is one", () => {
  const home = makeHome();
  expect(home.settings.paths.digests).toContain("share/stillroom/digests");
  home.write(".local/share/scribe/digests/main/2026-01-01.md", "# 2026-01-01");
  expect(home.settings.paths.digests).toContain("share/scribe/digests");
});
