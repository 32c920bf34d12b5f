import fc from "fast-check";
import { expect, test } from "vitest";
import { phraseCounter } from "../../recall/phrase-counter.js";

const term = fc.constantFrom("a", "ab", "b", "c++", "?.", "窯");
const terms = (maxLength: number, minLength = 0) => fc.array(term, { minLength, maxLength });

test("phrases are counted in each line as a search for each alone would count them", () => {
  const property = fc.property(fc.array(terms(8)), fc.array(terms(2, 1)), (lines, phrases) => {
    const counts = phraseCounter(phrases.map((phrase) => phrase.join(" ")))(
      lines.map((line) => ` ${line.join(" ")} `).join("\n"),
    );
    for (const phrase of phrases) {
      const expected = lines.map(
        (line) => line.filter((_, at) => phrase.every((one, n) => line[at + n] === one)).length,
      );
      expect(lines.map((_, line) => counts.get(phrase.join(" "))?.get(line) ?? 0)).toEqual(expected);
    }
  });
  fc.assert(property, { seed: 1 });
});
