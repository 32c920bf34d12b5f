import { redact } from "../../notes/redact/redact.js";
import { table } from "../support/figures.js";

/** Repeated without end, each starts many matches that fail late, or makes one very long token, line or table. */
const PIECES = [
  ...["a", "aB3", "a-", "a/", "a.", "a:", "a=", "a:b@", "(", "*", " ", "\n", '"', "a,", "| a ", "\\n", "1.", "A_"],
  ...[
    "password",
    "password=",
    "password: a ",
    "password is ",
    "pass_1",
    "echo a",
    "curl ",
    "mysql ",
    "://a:",
    "login ",
  ],
  ...["user,password\n", "pw Qz7k!x9Lm2 ", "[redacted:a]", "---\nid: a\n", "密码", "ENV A_PW ", "token:'"],
  ...["a", "a.", "a/", "1", "Ab", "a-"].map((piece) => `${piece.repeat(500 / piece.length)}A7( `),
];
const SMALL_CHARS = 100_000;

/** The slowest pieces. Time is in proportion to the text if four times as much takes about four times as long. */
export async function timeHostile(): Promise<void> {
  await redact("");
  const rows = [];
  for (const piece of PIECES) {
    const [small, large] = [await cpuMs(piece, SMALL_CHARS), await cpuMs(piece, 4 * SMALL_CHARS)];
    rows.push({ repeated: JSON.stringify(piece.slice(0, 20)), "100 kB, ms": small, "400 kB, ms": large });
  }
  console.log(table(rows.sort((one, other) => other["400 kB, ms"] - one["400 kB, ms"]).slice(0, 8), 0));
}

async function cpuMs(piece: string, chars: number): Promise<number> {
  const before = process.cpuUsage();
  await redact(piece.repeat(chars / piece.length));
  return process.cpuUsage(before).user / 1000;
}
