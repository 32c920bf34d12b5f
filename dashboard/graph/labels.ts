const LABEL_CHARS = 20;

/** A short label for each name, and no two alike. A path keeps its end, which is where paths differ. */
export function labelsOf(names: readonly string[]): string[] {
  const forms = names.map(formsOf);
  const isOwn = (form: string, place: number): boolean =>
    forms.every((others, other) => other === place || !others.includes(form));
  return names.map((name, place) => forms[place]?.find((form) => isOwn(form, place)) ?? name);
}

/** The ways to write a name, the shortest first. */
function formsOf(name: string): string[] {
  if (name.length <= LABEL_CHARS) return [name];
  const parts = name.split("/").filter(Boolean);
  const last = parts.at(-1) ?? name;
  const cuts =
    last.length > LABEL_CHARS ? [`${last.slice(0, LABEL_CHARS - 1)}…`, `…${last.slice(1 - LABEL_CHARS)}`] : [];
  const endings = parts.slice(1).map((_, count) => `…/${parts.slice(-1 - count).join("/")}`);
  return [...cuts, ...endings, name];
}
