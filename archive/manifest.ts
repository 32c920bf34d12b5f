import { z } from "zod";
import { sha256 } from "../notes/text.js";
import { FORMAT, refuseIfNewer } from "./format.js";
import { SHA } from "./spool.js";

const sha = z.string().regex(SHA);
/** Checked, so that no manifest can lead a restore or a purge out of its folder. */
const innerPath = z.string().refine((path) => !/(?:^|\/)\.{0,2}(?:\/|$)/.test(path));

const versionSchema = z.object({
  file: innerPath,
  time: z.string(),
  sha: sha.nullable(),
  actor: z.string().optional(),
  /** The file's modification time, which dates a note that states no date. */
  modified: z.string().optional(),
});

const copySchema = z.object({
  file: innerPath,
  at: innerPath,
  sha,
  size: z.int(),
  /** Where the copy that lay at `at` went. */
  displacedTo: innerPath.optional(),
});

const purgeSchema = z.object({
  file: innerPath,
  /** The places of the copies that were deleted. */
  erased: z.array(innerPath),
  /** Without this, the file loses every version. With `by`, a version now has those bytes, and without it none. */
  versions: z.array(z.object({ sha, by: sha.optional() })).optional(),
});

const manifestSchema = z.object({
  format: z.literal(FORMAT),
  time: z.string(),
  previous: z.string().nullable(),
  /** The id of the last journal entry whose versions are in the archive. */
  journalled: z.string().optional(),
  versions: z.array(versionSchema),
  stored: z.array(copySchema),
  purged: z.array(purgeSchema),
});

/** From `time` on, the file held these bytes. Null: it was gone. */
export type Version = z.output<typeof versionSchema>;
/** A version's bytes, at a path below the archive's folder. */
export type Copy = z.output<typeof copySchema>;
/** What one run added. */
export type Manifest = z.output<typeof manifestSchema>;
export type Additions = Pick<Manifest, "versions" | "stored">;

/** A manifest's name is its place in the chain and the SHA-256 of its bytes. */
export const MANIFEST_NAME = /^\d{8}-[0-9a-f]{64}\.json$/;

export function manifestNumber(name: string | null): number {
  return Number(name?.slice(0, 8) ?? 0);
}

/** JSON with one item to a line, for grep. */
export function renderManifest(manifest: Manifest): { name: string; bytes: Buffer } {
  const { versions, stored, purged, ...head } = manifest;
  const lists = Object.entries({ versions, stored, purged }).map(
    ([key, items]) => `"${key}":[${items.map((item) => `\n${JSON.stringify(item)}`).join(",")}]`,
  );
  const bytes = Buffer.from(`${JSON.stringify(head).slice(0, -1)},\n${lists.join(",\n")}}\n`);
  const number = String(manifestNumber(manifest.previous) + 1).padStart(8, "0");
  return { name: `${number}-${sha256(bytes)}.json`, bytes };
}

/** Undefined unless the bytes are the ones that the name promises. */
export function parseManifest(name: string, bytes: Buffer): Manifest | undefined {
  if (!name.endsWith(`-${sha256(bytes)}.json`)) return undefined;
  refuseIfNewer(`manifests/${name}`, bytes.toString("utf8", 0, 40));
  return manifestSchema.safeParse(JSON.parse(bytes.toString())).data;
}
