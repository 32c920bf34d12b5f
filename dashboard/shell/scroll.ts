const INTERRUPTIONS = ["wheel", "touchstart", "keydown", "pointerdown"];

/** Scrolls there, and again each time that the content grows, until the person takes over. Returns what stops it. */
export function keepScrolledTo(top: number, content: Element): () => void {
  scrollTo(0, top);
  const observer = new ResizeObserver(() => scrollTo(0, top));
  const listening = new AbortController();
  const stop = (): void => {
    observer.disconnect();
    listening.abort();
  };
  if (top > 0) observer.observe(content);
  for (const name of INTERRUPTIONS) addEventListener(name, stop, { signal: listening.signal, passive: true });
  return stop;
}
