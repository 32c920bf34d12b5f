const MIB = 1024 * 1024;

/** Input past these is refused before it is parsed. docs/limits.md lists them for users. */
export const LIMITS = {
  noteBytes: 32 * MIB,
  frontmatterChars: 64 * 1024,
  yamlAliases: 100,
  settingsBytes: MIB,
  transcriptLineBytes: 32 * MIB,
  queryChars: 10_000,
  requestBytes: 4 * MIB,
} as const;
