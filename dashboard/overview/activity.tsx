import type { VNode } from "preact";
import type { Output } from "../api.js";
import { counted, percent, shortDate } from "../format.js";
import { TIERS, Tier } from "../parts/labels.js";
import { hrefOf } from "../route.js";

type Day = Output<"overview">["activity"][number];

const LAYERS = [...TIERS, "other"] as const;
const MOST_BARS = 90;

const totalOf = (days: Day[], layers: readonly (typeof LAYERS)[number][] = LAYERS): number =>
  days.flatMap((day) => layers.map((layer) => day[layer])).reduce((sum, count) => sum + count, 0);

/** A bar for each day, or each week of a long span, that leads to its notes. */
export function Activity({ days }: { days: Day[] }): VNode {
  const width = days.length > MOST_BARS ? 7 : 1;
  const bars = days.flatMap((_, place) => (place % width === 0 ? [days.slice(place, place + width)] : []));
  const top = 2 * Math.ceil(Math.max(1, ...bars.map((bar) => totalOf(bar))) / 2);
  return (
    <figure class="activity">
      <div class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((count) => (
          <span key={count}>{count.toLocaleString()}</span>
        ))}
      </div>
      <div class="bars">
        {bars.map((bar) => (
          <Bar key={bar[0]?.day} days={bar} top={top} />
        ))}
      </div>
      <div class="axis" aria-hidden="true">
        <span>{shortDate(days[0]?.day)}</span>
        <span>{shortDate(days[Math.floor(days.length / 2)]?.day)}</span>
        <span>Today</span>
      </div>
      <figcaption>
        {LAYERS.filter((layer) => totalOf(days, [layer]) > 0).map((layer) => (
          <span key={layer}>
            <Tier name={layer} /> {totalOf(days, [layer]).toLocaleString()}
          </span>
        ))}
        {totalOf(days) === 0 && "No note was created in this time."}
      </figcaption>
    </figure>
  );
}

function Bar({ days, top }: { days: Day[]; top: number }): VNode {
  const [from, to] = [days[0]?.day, days.at(-1)?.day];
  if (totalOf(days) === 0) return <span />;
  const label = `${[...new Set([from, to])].map(shortDate).join(" to ")}: ${counted(totalOf(days), "note")}`;
  return (
    // The timeline has the same by keyboard, without a stop for every day.
    <a href={hrefOf("timeline", { from, to, current: "1" })} title={label} aria-label={label} tabIndex={-1}>
      {LAYERS.filter((layer) => totalOf(days, [layer]) > 0).map((layer) => (
        <i key={layer} data-tier={layer} style={{ height: percent(totalOf(days, [layer]) / top) }} />
      ))}
    </a>
  );
}
