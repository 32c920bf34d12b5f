import { facet } from "../../indexers/filter.js";
import { withIndexes } from "../../indexers/indexes.js";
import type { Settings } from "../../notes/settings/load.js";
import { search } from "../../recall/search.js";
import { type Finding, fault, ok, warning } from "./finding.js";

/** Indexes are well when a query finds a note that is known to be there, not when their files open. */
export function checkRecall(settings: Settings): Promise<Finding[]> {
  return withIndexes(settings, async (indexes) => {
    const { metadata } = indexes;
    await indexes.refresh();
    const samples = metadata.list({}, { limit: 20, order: "saved" }).map((note) => {
      const text = metadata.sections(note.row, 1)[0]?.passages[0]?.text ?? "";
      return {
        note,
        query: text
          .match(/\p{L}{3,}/gu)
          ?.slice(0, 20)
          .join(" "),
      };
    });
    const { note, query } = samples.find(({ query }) => query) ?? {};
    if (!note || !query)
      return [
        warning("There is no note to look for yet.", "Run `stillroom run all`, or `stillroom collection add FOLDER`."),
      ];
    const filter = { where: facet("docid", note.sha.slice(0, 6)) };
    const { hits, degraded } = await search(indexes, query, { mode: "keyword", plain: true, filter });
    if (hits.length === 0)
      return [fault(`A search for its own words does not find ${note.file}.`, "Run `stillroom index --rebuild`.")];
    const findings = [
      ok(`A search for its own words finds ${note.file}.`),
      ...degraded.map((line) => warning(line, "Put that right, then run `stillroom index`.")),
    ];
    const lag = indexes.semantic.store.lag();
    if (lag > 0) findings.push(warning(`Notes that cannot be found by meaning yet: ${lag}.`, "Run `stillroom index`."));
    return findings;
  });
}
