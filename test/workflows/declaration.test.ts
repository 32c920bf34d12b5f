import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readDeclaration } from "../../workflows/declaration.js";
import { fillTemplate } from "../../workflows/template.js";
import { markdownOf } from "../../workflows/values.js";

const COG = `# A help desk
cog:
  name: Desk
  description: Answers tickets.
  chat_history_max_results: 6
  agents:
    - id: triage
      template_file: triage_prompt
    - id: answer
    - id: escalate
  memory:
    - id: tickets
      query_before: triage   # one step
      update_after: [answer, escalate]
      query_keys: [ticket]
      update_keys:
    - id: customer
      type: agentforge.storage.persona_memory.PersonaMemory
      collection_id: people
    - id: pad
      type: agentforge.storage.scratchpad.ScratchPad
  flow:
    start: triage
    transitions:
      triage:
        urgent: { yes: escalate, no: answer }
      answer: { end: answer.body }
      escalate: { end: true }
`;

describe("a declaration", () => {
  test("is read from a whole cog, whose flow places the chat history", () => {
    expect(readDeclaration(COG)).toMatchObject({
      nodes: [
        { id: "tickets", type: "general", collection: "Desk/tickets", queryBefore: ["triage"], updateKeys: [] },
        { id: "customer", type: "persona", collection: "Desk/people" },
        { id: "pad", type: "scratchpad" },
        { id: "chat_history", type: "chat_history", queryBefore: ["triage"], updateAfter: ["answer", "escalate"] },
      ],
      results: { answer: "answer.body" },
      recentMessages: 6,
      relevantMessages: 20,
    });
  });

  test.each([
    ["a BOM and CRLF", `\uFEFF${COG.replaceAll("\n", "\r\n")}`],
    ["a BOM before the first key", `\uFEFF${COG.replace(/^#.*\n/, "")}`],
    ["blank lines and a document mark", `---\n${COG.replaceAll("\n", "\n\n")}`],
    ["other letter case", COG.replace("cog:", "Cog:").replace("query_before", "queryBefore").replace("Pad", "pad")],
    ["no cog key", COG.replace("cog:\n", "")],
  ])("is the same with %s", (_, text) => {
    expect(readDeclaration(text)).toEqual(readDeclaration(COG));
  });

  test("stores under its persona, and may turn the chat history off", () => {
    const { nodes } = readDeclaration("name: Desk\npersona: ada\nchat_memory_enabled: no\nmemory: [{id: notes}]");
    expect(nodes.map(({ collection }) => collection)).toEqual(["ada/notes"]);
  });

  test.each([
    ["memory:\n  - id: a\n\t type: x", /line 3/],
    ["desk.yaml", /not a file's name/],
    ["", /give the YAML itself/],
    ["- query_before: a", /memory\.0\.id/],
    ["- {id: a, type: my.Custom}", /"my.Custom" is no type of node. Known: general/],
    ["- {id: a, query_befor: b}", /memory\.0\.query_befor: did you mean "query_before"/],
    ["- {id: a}\n- {id: a}", /two nodes are called "a"/],
    ["- {id: a.b}", /so a prompt can name it/],
    ["agents: [x]\nmemory: [{id: a, update_after: y}]", /no agent "y". Known: x/],
    ["chat_history_max_results: -1", /chat_history_max_results/],
    ["persona: &p {static: *p}", /nests too deep/],
  ])("%j is refused with its cause", (text, message) => {
    expect(() => readDeclaration(text)).toThrow(message);
  });
});

describe("a template", () => {
  const values = { _mem: { notes: { readable: "- one", none: [] } }, name: "Ada", count: 0 };

  test("loses each section that has an empty variable", () => {
    const sections = {
      a: "Hi {name}, {count}.",
      b: "Notes:\n{_mem.notes.readable}",
      c: "{_mem.notes.none}",
      d: "{nil}",
    };
    const filled = { text: "Hi Ada, 0.\n\nNotes:\n- one", omitted: ["_mem.notes.none", "nil"] };
    expect(fillTemplate(sections, values)).toEqual(filled);
    expect(fillTemplate(Object.values(sections).join("\r\n\r\n"), values)).toEqual(filled);
  });

  test("keeps JSON and escaped braces, and finds nothing on a prototype", () => {
    expect(fillTemplate('{"a": 1} /{name/}\n\n{constructor.name}', values).text).toBe('{"a": 1} {name}');
  });

  test("never fills what a value says", () => {
    const words = fc.array(fc.constantFrom("{name}", "$&", "/{", "}", "x", "\n\n"), { minLength: 1 });
    fc.assert(
      fc.property(words, (parts) => {
        const said = `a${parts.join("")}z`;
        expect(fillTemplate("<{said}>", { said }, values).text).toBe(`<${said}>`);
      }),
    );
  });

  test("renders lists and mappings as bullets", () => {
    expect(markdownOf([{ role: "user", text: "a\n- b", meta: { k: 1 } }, "c"])).toBe(
      "- role: user\n  text: a\n    - b\n  meta:\n    - k: 1\n- c",
    );
  });
});
