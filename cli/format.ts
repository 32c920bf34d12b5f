import pc from "picocolors";

/** Colour only on a terminal, and never under NO_COLOR. */
export const colour = pc.createColors(process.stdout.isTTY === true && pc.isColorSupported);

/** A note's text, less the control characters that a terminal would obey. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

/** Rows with their columns lined up. */
export function columns(rows: readonly (readonly string[])[]): string {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0))) ?? [];
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** An instant on the local clock, to the minute. */
export function localTime(instant: string | undefined, otherwise = "never"): string {
  if (!instant) return otherwise;
  const time = new Date(instant);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}
