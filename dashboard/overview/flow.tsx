import type { VNode } from "preact";
import type { Output } from "../api.js";
import { counted } from "../format.js";
import { Icon } from "../parts/icon.js";
import { TIERS, Tier } from "../parts/labels.js";
import { hrefOf } from "../route.js";

const STAGES = {
  session: { holds: "What happened, one digest for each session", next: "promote" },
  working: { holds: "Decisions, rules and fixes that will still matter", next: "distil" },
  distilled: { holds: "Settled knowledge, one page for each topic", next: undefined },
};

/** The tiers in the order that a memory passes through them, above the archive that keeps them all. */
export function Flow({ tiers, status }: { tiers: Output<"overview">["tiers"]; status?: Output<"status"> }): VNode {
  const versions = status?.archive.versions ?? 0;
  const most = Math.max(1, ...TIERS.map((tier) => tiers[tier]));
  return (
    <section class="card flow" aria-label="Tiers">
      <ol>
        {TIERS.map((tier) => (
          <li key={tier} data-tier={tier}>
            <a href={hrefOf("timeline", { tier, current: "1" })}>
              <Flask name={tier} level={tiers[tier] / most} />
              <Tier name={tier} />
              <strong>{tiers[tier].toLocaleString()}</strong>
              <small>{STAGES[tier].holds}</small>
            </a>
            {STAGES[tier].next && (
              <span class="pipe">
                {STAGES[tier].next}
                <Icon name="arrow" />
              </span>
            )}
          </li>
        ))}
      </ol>
      {versions + tiers.other > 0 && (
        <footer>
          {versions > 0 && <span>The archive keeps {counted(versions, "version")} of them.</span>}
          {tiers.other > 0 && (
            <span>
              Other collections add <b>{counted(tiers.other, "note")}</b> of no tier.
            </span>
          )}
        </footer>
      )}
    </section>
  );
}

const GLASS = {
  session: "M6 8h44l-3 4v50a6 6 0 0 1-6 6H15a6 6 0 0 1-6-6V12z",
  working: "M20 4h16l-2 3v16a23 23 0 1 1-12 0V7z",
  distilled: "M19 4h18l-3 3v19l18 34a5.5 5.5 0 0 1-5 8H9a5.5 5.5 0 0 1-5-8l18-34V7z",
};

/** Filled in proportion to the fullest tier. Any note at all leaves a drop that can be seen. */
function Flask({ name, level }: { name: keyof typeof GLASS; level: number }): VNode {
  const depth = level > 0 ? 6 + 36 * level : 0;
  return (
    <svg class="flask" viewBox="0 0 56 72" aria-hidden="true">
      <clipPath id={`glass-${name}`}>
        <path d={GLASS[name]} />
      </clipPath>
      <rect clip-path={`url(#glass-${name})`} y={68 - depth} width="56" height={depth} />
      <path d={GLASS[name]} />
    </svg>
  );
}
