import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { titleOf } from "../../../promoters/promote/note.js";
import { scoreOf } from "../../../promoters/promote/signals.js";
import { readSpeech } from "../../../promoters/promote/speech.js";

const kept = (text: string, position = {}) =>
  readSpeech(text, position)
    .filter(({ signals }) => scoreOf(signals) >= 6)
    .map(({ kind, statement }) => `${kind}: ${statement}`);

describe("what a person says", () => {
  it.each([
    ["Always squash commits before merging.", "instruction"],
    ["Never edit generated files by hand.", "instruction"],
    ["From now on, write dates as YYYY-MM-DD.", "instruction"],
    ["From now on, always deploy with pnpm, never with npm.", "instruction"],
    ["In future, don't reformat files that you did not change.", "instruction"],
    ["Stop adding emojis to commit messages.", "instruction"],
    ["Don't use semicolons, ever.", "instruction"],
    ["Whenever you change the schema, regenerate the client.", "instruction"],
    ["When I ask for a summary, keep it under five lines.", "instruction"],
    ["Run the formatter before every commit.", "instruction"],
    ["Migrations must always be reversible.", "instruction"],
    ["We use vitest here, not jest.", "instruction"],
    ["Don’t add default exports anywhere in this repo.", "instruction"],
    ["Do not ever force-push to main.", "instruction"],
    ["For charts, I prefer muted colours.", "preference"],
    ["My favourite editor is Helix.", "preference"],
    ["We chose SQLite because the data fits on one disk.", "decision"],
    ["I'm allergic to sesame.", "fact"],
  ])("keeps %s", (text, kind) => expect(kept(text)).toEqual([`${kind}: ${text}`]));

  it.each([
    [
      "I'm planning a trip, and I prefer trains over flights, can you find a route?",
      "preference: I prefer trains over flights.",
    ],
    ["Which glaze should I buy, given that I prefer matte finishes?", "preference: I prefer matte finishes."],
    ["Thanks! Also, please always cite page numbers.", "instruction: Always cite page numbers."],
    ["Could you always put units in column headings?", "instruction: Always put units in column headings."],
    ["Remember that the NAS sleeps after midnight.", "fact: The NAS sleeps after midnight."],
  ])("finds the statement within: %s", (text, expected) => expect(kept(text)).toEqual([expected]));

  it.each([
    "Never mind, carry on.",
    "Let's go with Postgres since we need row locks.",
    "let's do 2",
    "before you go firing that, we need to get the shelves back in",
    "How do I plan around the new launch deadline of April 5, 2026?",
    "no, use ruff instead of flake8",
    "We decided to keep the old logo.",
    "Don't forget to update the changelog.",
    "Stop using the debugger.",
    "Always getting this timeout on startup.",
    "Never seen that error before.",
    "I've never used Docker.",
    "Should I always pin versions?",
    "Would you say that I prefer tabs?",
    "My brother prefers window seats.",
    "I'd like a login page.",
    "I prefer the second one.",
    "Always do it like that.",
    "I prefer a quick patch for now.",
    "When I run the tests, the build hangs.",
    "When you click save, nothing happens.",
    "Every time I deploy, users get logged out.",
    "Use a map instead of a list.",
    'The banner should read "Always wear a helmet. Never ride alone."',
    "Fix the failing test and run the build.",
    "The response time is 250ms.",
    "The build now has 3 errors.",
    "Remember that the admin password is [redacted:password].",
  ])("does not keep %s", (text) => expect(kept(text)).toEqual([]));

  it("offers a terse correction for review, with the command that it stopped", () => {
    const [{ statement, signals }] = readSpeech("use bun", { isCorrection: true, stopped: "yarn add zod" });
    expect([statement, scoreOf(signals)]).toEqual(["Use bun instead of `yarn add zod`.", 5]);
  });

  it.each(["don't commit yet", "use a for loop", "don't touch that file", "don't push", "the path is /srv/app"])(
    "takes the correction %s for one of the moment",
    (text) => expect(kept(text, { isCorrection: true })).toEqual([]),
  );

  it("does not take a pasted document's rules for the person's", () => {
    expect(kept("Always call close() when done.", { isBuried: true })).toEqual([]);
  });

  it("titles a note with its main part", () => {
    expect(titleOf("I prefer rebasing because history stays flat.")).toBe("Prefers rebasing");
    expect(titleOf("Run `a2 x` instead of `a x`, which fails with `no`.")).toBe("Run `a2 x` instead of `a x`");
  });

  it("reads any text, and gives one-line statements", () => {
    const piece = fc.constantFrom(
      "always ",
      "I prefer ",
      "never ",
      ", ",
      "? ",
      "`",
      '"',
      "\n",
      "use ",
      "x ",
      "天気 ",
      "is ",
      "5 ",
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
        for (const { statement } of readSpeech(pieces.join(""))) expect(statement).toMatch(/^.+$/);
      }),
    );
  });
});
