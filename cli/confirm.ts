import type { Interface } from "node:readline";

/** Asks a question that takes yes or no. Undefined if the input ends with no answer. */
export type Confirm = (question: string) => Promise<boolean | undefined>;

/** The questions share one reader, or the first would swallow every line that was piped in. */
export async function withQuestions<T>(action: (confirm: Confirm) => Promise<T>): Promise<T> {
  let reader: Interface | undefined;
  let lines: AsyncIterator<string> | undefined;
  try {
    return await action(async (question) => {
      reader ??= (await import("node:readline")).createInterface({ input: process.stdin });
      lines ??= reader[Symbol.asyncIterator]();
      process.stderr.write(`${question} [y/N] `);
      const { value } = await lines.next();
      if (!process.stdin.isTTY) process.stderr.write("\n");
      return value === undefined ? undefined : /^y(?:es)?$/i.test(value.trim());
    });
  } finally {
    reader?.close();
  }
}
