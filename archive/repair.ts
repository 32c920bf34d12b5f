import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { unlessMissing } from "../notes/errors.js";
import type { Settings } from "../notes/settings/load.js";
import { sha256 } from "../notes/text.js";
import { writeDurably } from "../notes/write.js";
import { type Damage, type Inspection, inspect } from "./inspect.js";
import { livePath } from "./names.js";
import { type Archive, withArchive } from "./open.js";
import { liveSettingsFor } from "./settings.js";
import { MARKER, renderMarker, setAside } from "./share.js";
import { readSpooled } from "./spool.js";
import { verify } from "./verify.js";

/** Mends each damaged file whose exact bytes can still be found. The damaged bytes are kept in `set-aside/`. */
export function repairArchive(settings: Settings): Promise<{ mended: Damage[]; beyondRepair: Damage[] }> {
  return withArchive(settings, {}, (archive) =>
    inspect(archive, async (inspection) => {
      const { root, inventory } = archive;
      const mended: Damage[] = [];
      const beyondRepair: Damage[] = [];
      for (const damage of (await verify(archive, inspection)).damage) {
        const bytes = await findIntact(archive, inspection, damage.path);
        (bytes ? mended : beyondRepair).push(damage);
        if (!bytes) continue;
        if (damage.path !== MARKER) await setAside(root, damage.path);
        await writeDurably(join(root, damage.path), bytes);
      }
      inventory.set("verified", { time: new Date().toISOString(), problems: beyondRepair.length });
      return { mended, beyondRepair };
    }),
  );
}

async function findIntact(
  { settings, inventory }: Archive,
  { contents, head, read }: Inspection,
  path: string,
): Promise<Buffer | undefined> {
  if (path === MARKER) return Buffer.from(renderMarker(head));
  const [copy] = contents.copiesWith("at", path);
  if (!copy) return inventory.manifestBytes(basename(path)) ?? liveSettingsFor(settings.paths, path);
  // The journal only grows, and many notes do, so an old version is often the start of a later one.
  const startOf = (bytes: Buffer | Damage | undefined): Buffer | undefined => {
    const start = Buffer.isBuffer(bytes) ? bytes.subarray(0, copy.size) : undefined;
    return start && sha256(start) === copy.sha ? start : undefined;
  };
  for (const other of [...contents.copiesWith("sha", copy.sha), ...contents.copiesWith("file", copy.file)]) {
    const live = livePath(settings, other.file);
    const bytes = startOf(live ? await unlessMissing(readFile(live)) : undefined) ?? startOf(await read(other));
    if (bytes) return bytes;
  }
  return readSpooled(settings.paths, copy.sha);
}
