import type { VNode } from "preact";
import type { Signals } from "../../recall/signals.js";
import { percent } from "../format.js";

const FAMILIES = ["words", "meaning", "context", "standing"] as const;

type Meaning = [family: (typeof FAMILIES)[number], label: string];

const SIGNALS: Record<string, Meaning> = {
  passage: ["words", "The passage has the words"],
  note: ["words", "The note has the words"],
  coverage: ["words", "Share of the query in the passage"],
  noteCoverage: ["words", "Share of the query in the note"],
  name: ["words", "Its name has the words"],
  pairs: ["words", "The words stand together"],
  exact: ["words", "An exact match"],
  meaning: ["meaning", "The passage is close in meaning"],
  noteMeaning: ["meaning", "The note is close in meaning"],
  reranker: ["meaning", "The reranker's judgement"],
  previous: ["context", "The passage before it matches"],
  next: ["context", "The passage after it matches"],
  opening: ["context", "It opens the note"],
  date: ["context", "From the time asked about"],
  tier: ["standing", "Its tier"],
  age: ["standing", "How new it is"],
  feedback: ["standing", "Feedback and use"],
  importance: ["standing", "Its stated importance"],
} satisfies Record<keyof Signals | "reranker", Meaning>;

/** A hit's score as one bar, which opens into what each signal added. */
export function Ranking(props: { score: number; explain: Record<string, number>; place: string }): VNode {
  const signals = Object.entries(props.explain)
    .map(([name, share]) => ({ share, family: SIGNALS[name]?.[0], label: SIGNALS[name]?.[1] ?? name }))
    .sort((a, b) => b.share - a.share);
  const largest = Math.max(...signals.map(({ share }) => Math.abs(share)));
  const shareOf = (wanted: string): number =>
    signals.reduce((sum, { family, share }) => sum + (family === wanted ? share : 0), 0);
  return (
    <details class="ranking">
      <summary>
        <span class="meter">
          {FAMILIES.map((family) => (
            <i key={family} data-family={family} style={{ width: percent(Math.max(0, shareOf(family))) }} />
          ))}
        </span>
        <b>{props.score.toFixed(2)}</b> Why it ranks here
        <span class="place">{props.place}</span>
      </summary>
      <table>
        <tbody>
          {signals.map(({ family, label, share }) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              <td>
                <i data-family={family} style={{ width: percent(Math.abs(share) / largest) }} />
              </td>
              <td>{share.toLocaleString(undefined, { signDisplay: "always", minimumFractionDigits: 3 })}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}
