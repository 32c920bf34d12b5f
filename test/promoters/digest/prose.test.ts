import { expect, test } from "vitest";
import { isRetry } from "../../../promoters/digest/commands.js";
import { errorLine } from "../../../promoters/digest/output.js";
import { gist, ownProse } from "../../../promoters/digest/prose.js";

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

test("the gist of a reply has no filler, headings or code", () => {
  const reply =
    "Perfect! The cart is fixed. Here's what I did:\n\n## Changes\n- **Totals** are rounded\n- Tax comes last\n```\na\nb\n```";
  expect(gist(reply, 200)).toBe("The cart is fixed. Totals are rounded; Tax comes last.");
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
  ["npm test", "npm install", false],
  ["jest", "npm install -g jest", false],
  ["./run.sh", "chmod +x run.sh", false],
  ["pytest", "pytest tests/one.py", false],
  ["deploy", "deploy --help", false],
  ["python a.py", "rm a.py", false],
])("after `%s` fails, `%s` is a retry: %s", (failed, later, expected) => {
  expect(isRetry(failed, `${failed.split(" ")[0]}: command not found`, later)).toBe(expected);
});
