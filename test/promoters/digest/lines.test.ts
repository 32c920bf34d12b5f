import { expect, test } from "vitest";
import { isRetry } from "../../../promoters/digest/commands.js";
import { errorLine } from "../../../promoters/digest/output.js";
import { promptLines } from "../../../promoters/digest/prompt.js";
import { findingLines, gist, proseLines } from "../../../promoters/digest/reply.js";

const ownProse = (prompt: string) => promptLines(prompt).flatMap(({ text, isPasted }) => (isPasted ? [] : text));
const pasted = (prompt: string) => promptLines(prompt).flatMap(({ text, isPasted }) => (isPasted ? text : []));

const many = (count: number, line: (n: number) => string) => Array.from({ length: count }, (_, n) => line(n));

test.each([
  [
    "fenced code",
    "Why is this slow?\n```js\nfor (;;) {\n  spin();\n}\n```\nIt ran in 2 s before.",
    ["Why is this slow?", "It ran in 2 s before."],
  ],
  [
    "a fenced command",
    "Before a push, always run:\n\n```\nmake check\n```",
    ["Before a push, always run: `make check`"],
  ],
  [
    "unfenced code",
    "Fix it:\n\n.cart {\n  color: red;\n  margin: 0;\n}\n\nKeep it small.",
    ["Fix it:", "Keep it small."],
  ],
  ["a quotation", "> You should use tabs.\nNo, I use spaces.", ["No, I use spaces."]],
  ["a quoted dialogue", "Is this fair?\nUser: always use tabs\nAssistant: fine", ["Is this fair?"]],
  [
    "a list of fragments",
    "Never do these:\n- force-push\n- skip the tests",
    ["Never do these: force-push; skip the tests"],
  ],
  ["wrapped lines", "Keep the old\r\nroutes working.", ["Keep the old routes working."]],
  ["another script", "请总是使用中文回答。", ["请总是使用中文回答。"]],
  [
    "a pasted page",
    `Does this help?\n${many(12, (n) => `Part ${n}\nAlways turn valve ${n} first.`).join("\n")}`,
    ["Does this help?"],
  ],
])("the person's words, from a prompt with %s", (_, prompt, words) => {
  expect(ownProse(prompt)).toEqual(words);
});

test("a long list of the person's rules, and a sentence that runs on, are kept whole", () => {
  const rules = many(30, (n) => `Always check valve ${n} before lighting the kiln.`);
  expect(ownProse(`House rules:\n${rules.map((rule) => `- ${rule}`).join("\n")}`)).toEqual(["House rules:", ...rules]);
  const runOn = many(200, (n) => `and I need shelf ${n} moved`).join(", ");
  expect(ownProse(runOn).join(" ")).toBe(runOn);
});

test("a pasted log is cut to its command and its errors, and the words around it stay the person's", () => {
  const log = [
    "$ make check",
    ...many(40, (n) => `2026-03-04T12:00:${n}Z Checking the glaze on shelf ${n}`),
    "",
    "Always preheat the kiln",
    "before any load",
    "",
    ...many(9, (n) => `2026-03-04T12:01:0${n}Z error: cone ${n} cracked`),
  ];
  const prompt = `the build is red again:\n\n${log.join("\n")}\n\ncan you find out why?`;
  expect(ownProse(prompt)).toEqual(["the build is red again:", "can you find out why?"]);
  expect(pasted(prompt)).toEqual(["`$ make check` … `error: cone 8 cracked`"]);
});

test.each([
  [
    "a plan",
    `# Plan\n\n## Why\n\n${many(9, (n) => `Never open valve ${n} while the **burner** is lit.`).join("\n\n")}`,
  ],
  [
    "a review copied from a terminal",
    many(
      3,
      (n) =>
        `- High: never open the valve while the burner is lit, as kiln.ts:${n}1 does when\n    the door is shut and the timer has run out for the second time in one firing`,
    ).join("\n"),
  ],
])("%s is marked as pasted, and kept", (_, document) => {
  const prompt = `can you look at this:\n${document}\n\nnot sure about the second`;
  expect(ownProse(prompt)).toEqual(["can you look at this:", "not sure about the second"]);
  expect(pasted(prompt).join(" ")).toMatch(/never open (the )?valve/i);
});

test("a reply keeps its headings, short code and tables with their words, and its gist has no filler", () => {
  const reply = [
    "Perfect!",
    "## Cause\nThe **total** was rounded twice in `src/**/*.ts`.",
    "To check, run:\n```\nmake check\n```",
    "| Shelf | Cone |\n|---|---|\n| top | 6 |",
    `\`\`\`\n${"listing\n".repeat(60)}\`\`\``,
  ].join("\n\n");
  const lines = proseLines(reply);
  expect(lines).toEqual([
    "Cause: The total was rounded twice in `src/**/*.ts`.",
    "To check, run: `make check`",
    "Shelf | Cone; top | 6",
  ]);
  expect(gist(["Done. Here's what I did: Tax comes last.", ...lines], 80)).toBe(`Tax comes last. ${lines[0]}`);
});

test("between tool calls, a finding is kept and narration is not", () => {
  const finding = "The kiln's clock runs on UTC, so the night firing starts two hours early.";
  expect(findingLines(`Let me check the logs. ${finding} Now I'll fix the schedule:`)).toEqual([finding]);
  expect(
    findingLines("All tests pass. I'm running the linter next, since the last change touched its settings."),
  ).toEqual([]);
});

test("the error line is the most telling one", () => {
  expect(
    errorLine("Exit code 1\nwarning: error in cache\nTraceback (most recent call last):\nKeyError: 'sku'\nbye"),
  ).toBe("KeyError: 'sku'");
});

test.each([
  ["jest", "npx jest", true],
  ["pip install kiln", "pip3 install kiln", true],
  ["git push", "git push -u origin fix", true],
  ["docker-compose up -d", "docker compose up -d", true],
  ["./run.sh", "bash run.sh", true],
  ["wrap make check", "make check", true],
  ["git commit -m x", "git commit -m x --no-verify", false],
  ["make run test", "make run lint", false],
  ["npm test", "npm install", false],
  ["jest", "npm install -g jest", false],
  ["./run.sh", "chmod +x run.sh", false],
  ["pytest", "pytest tests/one.py", false],
  ["deploy", "deploy --help", false],
  ["python a.py", "rm a.py", false],
])("after `%s` fails, `%s` is a retry: %s", (failed, later, expected) => {
  expect(isRetry(failed, `${failed.split(" ")[0]}: command not found`, later)).toBe(expected);
});

test("an emoji of several parts leaves nothing behind", () => {
  expect(proseLines("The kiln 🧑‍🔧 is mended ✅ and warm.")).toEqual(["The kiln is mended and warm."]);
});
