import { readNoteBytes } from "../../notes/note.js";
import { findSecrets } from "../../notes/redact/redact.js";
import type { Settings } from "../../notes/settings/load.js";
import { decodeText } from "../../notes/text.js";
import { walk } from "../../notes/walk.js";
import { type Finding, ok, warning } from "./finding.js";

const MAX_LISTED = 50;
const FIX =
  "Take it out of the note and replace the secret, since agents can recall it. If it is none, list it in redact.allow.";

/** Secrets in notes, by line and kind. Stillroom masks what it writes itself, but indexes others' notes as they are. */
export async function checkSecrets({ collections, redact }: Settings): Promise<Finding[]> {
  const seen = new Set<string>();
  const findings: Finding[] = [];
  for (const collection of collections) {
    for (const { kind, path } of walk(collection, collections)) {
      if (kind !== "note" || seen.has(path)) continue;
      // `stillroom status` lists the notes that cannot be read.
      const bytes = await readNoteBytes(path).catch(() => undefined);
      if (!bytes) continue;
      seen.add(path);
      const secrets = await findSecrets(decodeText(bytes), redact);
      const places = secrets.slice(0, 10).map(({ line, kind }) => `line ${line} (${kind})`);
      if (secrets.length > 0)
        findings.push(
          warning(`${path} may hold a secret: ${places.join(", ")}${secrets.length > 10 ? " and more" : ""}.`, FIX),
        );
    }
  }
  if (findings.length === 0) return [ok(`None was found. Notes read: ${seen.size}.`)];
  const more = findings.splice(MAX_LISTED).length;
  return more > 0
    ? [...findings, warning(`So may ${more} more notes.`, "Mend these, and run `stillroom doctor` again.")]
    : findings;
}
