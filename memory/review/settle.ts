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
import { assertionsOf } from "../../promoters/facts/assertions.js";
import { clashOf, type Side } from "../../promoters/facts/clash.js";
import {
  type Conflict,
  describeConflict,
  type Keep,
  openClashes,
  type Visible,
} from "../../promoters/facts/conflicts.js";
import { overtaking } from "../../promoters/facts/overtaking.js";
import { changeFrontmatter } from "../../store/edit.js";
import { type Transaction, transact } from "../../store/transaction.js";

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
      const sides = { older: { note: older, text: clash.older.text }, newer: { note: newer, text: clash.newer.text } };
      if (keep === "newer") await overrule(tx, run, sides.older, sides.newer);
      if (keep === "older") await overrule(tx, run, sides.newer, sides.older);
      await tx.record([{ event: "settle", note: older.key, scope: older.scope, conflict: id, keep }]);
      // A third note may still be newer.
      catalog.addPending("facts", older.row);
      return { ...describeConflict(open), run };
    }),
  );
}

/** A note, and its sentence in the dispute. */
interface Disputant {
  note: NoteRecord;
  text: string;
}

async function overrule(tx: Transaction, run: string, wrong: Disputant, right: Disputant): Promise<void> {
  const [loser, kept] = [wrong.note, right.note];
  const body = withoutMuted((await readNote(loser.path)).body, loser.standing.muted);
  const around = isPromoted(loser) ? (body.match(AROUND_STATEMENT) ?? []) : [];
  const headings = (body.match(/^#+ .*/gm) ?? []).filter((line) => disputes(line.replace(/^#+ /, ""), right.text));
  const lines = [
    ...disputedParts(wrong.text, right.text).flatMap((part) => marksOf(body, part)),
    ...[...new Set([...around, ...headings])].map(fingerprint),
  ];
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

function disputes(one: string, other: string): boolean {
  const sideOf = (text: string): Side => ({ topic: [], assertions: assertionsOf(text, true) });
  return clashOf(sideOf(one), sideOf(other)) !== undefined;
}

/** Semicolons join statements that stand apart, so only those in dispute are taken. Failing that, the whole sentence. */
function disputedParts(sentence: string, other: string): string[] {
  const parts = sentence.split(/(?<=;) /).filter((part) => disputes(part.replace(/;$/, ""), other));
  return parts.length > 0 ? parts : [sentence];
}

/** The sentence's own mark. Where the note does not have it word for word, the marks of the lines that it was read from. */
function marksOf(body: string, sentence: string): string[] {
  const mark = sentenceMark(sentence);
  if (withoutMuted(body, [mark]) !== body) return [mark];
  const blocks = proseOf(body);
  const holding = blocks.filter(({ text }) => withoutEmphasis(text).includes(sentence));
  return (holding.length > 0 ? holding : blocks).flatMap(({ marks }) => marks);
}
