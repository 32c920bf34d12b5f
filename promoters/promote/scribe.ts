export interface ScribeItem {
  /** The bold label above it, in lower case: `asked`, `found`, `decisions` and so on. */
  label: string;
  text: string;
  /** Counted from 1, in the file. */
  line: number;
}

export interface ScribeBlock {
  session: string;
  turn: string;
  transcript: string;
  items: ScribeItem[];
}

// A marker counts only alone on its line: a summary may quote one.
const OPENING = /^<!--\s*session:(\S+)\s+turn:(\S+)\s+transcript:(.*?)(\s+provisional:\S+)?\s*-->$/;
const CLOSING = /^<!--\s*\/scribe\s+turn:(\S+)\s*-->$/;
const LABEL = /^\*\*([^*:]{1,40})(?::\*\*|\*\*:)\s*(.*)$/;

/** The whole blocks of one of scribe's day files, the last for each session. Stand-ins and torn writes are left out. */
export function parseScribeDay(text: string): ScribeBlock[] {
  const latest = new Map<string, ScribeBlock>();
  let open: { block: ScribeBlock; isStandIn: boolean } | undefined;
  let label = "";
  for (const [place, raw] of text.split("\n").entries()) {
    const line = raw.trimEnd();
    const [, session, turn = "", transcript = "", provisional] = OPENING.exec(line) ?? [];
    if (session) {
      open = { block: { session, turn, transcript, items: [] }, isStandIn: provisional !== undefined };
      label = "";
    } else if (open && CLOSING.exec(line)?.[1] === open.block.turn) {
      if (!open.isStandIn) latest.set(open.block.session, open.block);
      open = undefined;
    } else if (open) {
      const labelled = LABEL.exec(line);
      label = labelled?.[1]?.toLowerCase() ?? label;
      const item = labelled?.[2] ?? /^[-*+] +(.+)/.exec(line)?.[1];
      if (item) open.block.items.push({ label, text: item, line: place + 1 });
    }
  }
  return [...latest.values()];
}
