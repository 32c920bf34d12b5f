import type { Cause } from "../../archive/editor.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { StillroomError } from "../../notes/errors.js";
import { sentenceMark, withoutMuted } from "../../notes/muting.js";
import { isPromoted, readNote } from "../../notes/note.js";
import { runId } from "../../notes/run.js";
import { fingerprint } from "../../notes/text.js";
import { withCatalog } from "../../promoters/catalog/follow.js";
import { proseOf, withoutEmphasis } from "../../promoters/catalog/prose.js";
import {
  type Conflict,
  describeConflict,
  type Keep,
  openClashes,
  type Visible,
} from "../../promoters/facts/conflicts.js";
import { changeFrontmatter } from "../../store/edit.js";
import { type Transaction, transact } from "../../store/transaction.js";
import { overtaking } from "../provenance.js";

/** The lines of a promoted note that only lead up to its statement, or bear it out. */
const AROUND_STATEMENT = /^(?:# |When: |> ).*/gm;

/**
 * The note that is kept supersedes the other. If the other says more besides, only its disputed sentence leaves recall.
 * With `both`, neither is marked, and the pair is not raised again. Undoing the `run` that it returns reverses all that.
 */
export function settleConflict(
  indexes: Indexes,
  id: string,
  keep: Keep,
  cause: Cause,
  visible: Visible = () => true,
): Promise<Conflict & { run: string }> {
  const run = runId("settle");
  return withCatalog(indexes, (catalog) =>
    transact(indexes, { ...cause, run }, async (tx) => {
      const open = openClashes(catalog).find(({ clash, older }) => clash.id === id && visible(older.scope));
      if (!open) {
        throw new StillroomError(
          "not_found",
          `There is no open conflict ${id}. Run \`stillroom review\` to list them.`,
        );
      }
      const { clash, older, newer } = open;
      if (keep === "newer") await overrule(tx, run, older, clash.older.text, newer);
      if (keep === "older") await overrule(tx, run, newer, clash.newer.text, older);
      await tx.record([{ event: "settle", note: older.key, scope: older.scope, conflict: id, keep }]);
      // A third note may still be newer.
      catalog.addPending("facts", older.row);
      return { ...describeConflict(open), run };
    }),
  );
}

async function overrule(
  tx: Transaction,
  run: string,
  loser: NoteRecord,
  sentence: string,
  kept: NoteRecord,
): Promise<void> {
  const body = withoutMuted((await readNote(loser.path)).body, loser.standing.muted);
  const around = isPromoted(loser) ? (body.match(AROUND_STATEMENT) ?? []) : [];
  const lines = [...marksOf(body, sentence), ...around.map(fingerprint)];
  const rest = withoutMuted(body, lines);
  const echoes = await overtaking(tx.indexes, loser, run, rest);
  if (/[\p{L}\p{N}]/u.test(rest.replace(/^#+ .*|^\s*\d+[.)]/gm, ""))) {
    await tx.record([{ event: "mute", note: loser.key, scope: loser.scope, lines, because: run }]);
  } else {
    await tx.write([
      await changeFrontmatter(kept, { supersedes: [...kept.supersedes, loser.key] }, "conflict settled"),
    ]);
  }
  await tx.record(echoes);
}

/** The sentence's own mark. Where the note does not have it word for word, the marks of the lines that it was read from. */
function marksOf(body: string, sentence: string): string[] {
  const mark = sentenceMark(sentence);
  if (withoutMuted(body, [mark]) !== body) return [mark];
  const blocks = proseOf(body);
  const holding = blocks.filter(({ text }) => withoutEmphasis(text).includes(sentence));
  return (holding.length > 0 ? holding : blocks).flatMap(({ marks }) => marks);
}
