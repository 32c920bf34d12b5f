import { ARCHIVE_LOCK, withArchive } from "../../archive/open.js";
import { findUncleanNotes, findUncleanVersions } from "../../memory/archive/clean.js";
import { tierOfFolder } from "../../notes/collections.js";
import { readFrontmatter } from "../../notes/frontmatter.js";
import { isLocked } from "../../notes/lock.js";
import { isWrittenByStillroom, readNoteBytes } from "../../notes/note.js";
import { findSecrets } from "../../notes/redact/redact.js";
import type { Settings } from "../../notes/settings/load.js";
import { decodeText } from "../../notes/text.js";
import { walk } from "../../notes/walk.js";
import { type Finding, ok, warning } from "./finding.js";

const MAX_LISTED = 50;
const FIX =
  "Take it out of the note and replace the secret, since agents can recall it. Then `stillroom archive purge NOTE --earlier` erases it from the archive. If it is none, list it in redact.allow.";

export async function checkSecrets(settings: Settings): Promise<Finding[]> {
  const findings = [...(await checkOwnNotes(settings)), ...(await checkOthersNotes(settings))];
  return findings.length > 0 ? findings : [ok("None was found.")];
}

/** What Stillroom wrote was masked by the rules of its day. An archive that is away is reported by another check. */
async function checkOwnNotes(settings: Settings): Promise<Finding[]> {
  const notes = await findUncleanNotes(settings);
  const isBusy = isLocked(settings.paths, ARCHIVE_LOCK);
  const versions = isBusy ? [] : await withArchive(settings, { keep: false }, findUncleanVersions).catch(() => []);
  if (notes.length + versions.length === 0) return [];
  return [
    warning(
      `${notes.length} of Stillroom's own notes, and ${versions.length} archived versions, hold what it would now mask as a secret.`,
      "`stillroom archive clean` lists them, and with --yes masks them.",
    ),
  ];
}

/** By line and kind. Others' notes are indexed as they are. */
async function checkOthersNotes({ collections, redact, paths }: Settings): Promise<Finding[]> {
  const seen = new Set<string>();
  const findings: Finding[] = [];
  for (const collection of collections) {
    for (const { kind, path } of walk(collection, collections)) {
      if (kind !== "note" || seen.has(path)) continue;
      // `stillroom status` lists the notes that cannot be read.
      const bytes = await readNoteBytes(path).catch(() => undefined);
      if (!bytes) continue;
      seen.add(path);
      const text = decodeText(bytes);
      if (tierOfFolder(paths, path) && isWrittenByStillroom(readFrontmatter(text).fields)) continue;
      // A digest that was copied elsewhere still has this key, whose value is a hash.
      const secrets = await findSecrets(text.replace(/^project_key: [\w-]+\r?$/m, ""), redact);
      const places = secrets.slice(0, 10).map(({ line, kind }) => `line ${line} (${kind})`);
      if (secrets.length > 0)
        findings.push(
          warning(`${path} may hold a secret: ${places.join(", ")}${secrets.length > 10 ? " and more" : ""}.`, FIX),
        );
    }
  }
  const more = findings.splice(MAX_LISTED).length;
  return more > 0
    ? [...findings, warning(`So may ${more} more notes.`, "Mend these, and run `stillroom doctor` again.")]
    : findings;
}
