// Apart from later-words.ts, so that the command line can print one without loading the ranking.

/** How later words stand beside what they bear on: dated, and with no verdict. */
export function quoteLaterWord({ date, from, text }: { date: string; from: string; text: string }): string {
  return `Later, on ${date}, ${from === "user" ? "the user said" : "a note says"}: "${text}"`;
}
