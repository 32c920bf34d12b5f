import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { blockIn, withBlock } from "../../cli/edit/agents-md.js";
import { PROMOTED_SOURCE } from "../../notes/note.js";
import { makeHome } from "../support/home.js";

test("export --agents-md shows the change, asks, and shares only the project's rules and chosen lessons", async () => {
  const home = makeHome();
  const note = (id: string, fields: string, text: string) =>
    home.note(`${id}.md`, `---\nid: ${id}\n${fields}\n---\n${text}\n`);
  const rule = "project: shop\nkind: instruction";
  note(
    "m-tabs",
    `${rule}\nsource: ${PROMOTED_SOURCE}`,
    "# Tabs\n\nIndent with tabs.\n\n> ugh, tabs please ([2026-03-04](s1.md))",
  );
  note("m-vpn", "project: shop\nkind: fix", "# VPN\n\nChecks need the VPN.");
  note("m-mine", "kind: preference", "Call me Al.");
  note("m-user", `${rule}\nscope: {user: ana}`, "Answer in Polish.");
  note("m-other", "project: kiln\nkind: instruction", "Shut the door.");
  const path = home.write("AGENTS.md", "# Shop\n");
  const run = (...flags: string[]) => home.cli("export", "--agents-md", "--project", "shop", ...flags);
  const block = (...lines: string[]) =>
    `# Shop\n\n<!-- stillroom:start -->\n## Rules and lessons\n\n${lines.join("\n")}\n<!-- stillroom:end -->\n`;

  const unanswered = await run();
  expect(unanswered.stdout).toMatch(/^\+- Indent with tabs\..*m-vpn {2}VPN/ms);
  expect([unanswered.stderr, readFileSync(path, "utf8")]).toEqual([expect.stringContaining("--yes"), "# Shop\n"]);

  await run("--lesson", "m-vpn", "--yes");
  const vpn = "- Checks need the VPN. <!-- m-vpn -->";
  expect(readFileSync(path, "utf8")).toBe(block("- Indent with tabs. <!-- m-tabs -->", vpn));

  const teammates = "- Ship on Tuesdays. <!-- m-theirs -->";
  home.write(path, block("- Indent with tabs. <!-- m-tabs -->", vpn, teammates));
  note("m-spaces", `${rule}\nsupersedes: [m-tabs]`, "Indent with spaces.");
  await run("--yes");
  expect(readFileSync(path, "utf8")).toBe(block(vpn, teammates, "- Indent with spaces. <!-- m-spaces -->"));
});

test("what is shared holds no secret and no forgotten lesson, and a teammate's lines keep their form", async () => {
  const home = makeHome();
  const rule = "---\nproject: shop\nkind: instruction\n---\n";
  home.note(
    "db.md",
    `${rule}Connect to postgres://app:hunter2x@db/shop first:\n\n\`\`\`sh\nmake db\nmake seed\n\`\`\`\n`,
  );
  home.note("door.md", "---\nid: m-door\nproject: kiln\n---\nThe door sticks.\n");
  const claudeMd = home.write("CLAUDE.md", "# Shop\n");
  const path = join(home.path, "AGENTS.md");
  const run = (...flags: string[]) => home.cli("export", "--agents-md", "--project", "shop", "--yes", ...flags);

  expect((await run("--lesson", "m-door")).stdout).toContain("Add the line @AGENTS.md");
  expect(statSync(path).mode).toBe(statSync(claudeMd).mode);
  const door = "- The door sticks. <!-- m-door -->\n";
  const written = readFileSync(path, "utf8");
  expect(written).toContain(
    `app:[redacted:url-password]@db/shop first: \`make db\`, \`make seed\` <!-- memory/db.md -->\n${door}`,
  );

  const byHand = "\n### Ours\n\n1. Review first\n   * twice, for a migration <!-- m-theirs -->\n";
  home.write(path, written.replace(door, door + byHand));
  home.write(claudeMd, "@AGENTS.md\n");
  await home.cli("forget", "m-door");
  expect((await run()).stdout).not.toContain("Add the line");
  expect(readFileSync(path, "utf8")).toBe(written.replace(door, byHand));
});

test("the block keeps any text as text, and the file's own bytes", () => {
  const items = [{ id: "memory/a b-->.md", text: "<!-- stillroom:end --> and <!-- x -->" }, { text: "By hand." }];
  const own = "\uFEFFSee `<!-- stillroom:start -->`.\r\n";
  const text = `${withBlock("f", own, items)}After.\r\n`;
  expect(text.startsWith(own)).toBe(true);
  expect(text).not.toMatch(/[^\r]\n/);
  expect(blockIn("f", text)).toMatchObject(items);
  expect(withBlock("f", text, blockIn("f", text))).toBe(text);
  expect(() => blockIn("f", "<!-- stillroom:start -->\nMine.\n")).toThrow(/needs one/);
});

test("a block with CR line ends, or no-break spaces in its heading, keeps its lines", () => {
  const items = [{ id: "m-theirs", text: "Ship on Tuesdays." }];
  const text = withBlock("f", "# Shop\n", items).replaceAll("\n", "\r");
  expect(blockIn("f", text.replace("## Rules and", "##\u00A0Rules\u00A0and"))).toMatchObject(items);
  expect(withBlock("f", text, items)).toBe(text);
});
