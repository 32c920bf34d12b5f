import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { access } from "../access.js";
import { LIVE, me, refresh, toast, useAnswer } from "../answers.js";
import { GraphView } from "../graph/graph.js";
import { NoteView } from "../note/note.js";
import { Overview } from "../overview/overview.js";
import { Empty } from "../parts/states.js";
import { ProjectView } from "../project/project.js";
import { Review } from "../review/review.js";
import { useWaiting, type Waiting } from "../review/waiting.js";
import { hrefOf, type Route, replaceRoute, route } from "../route.js";
import { Search } from "../search/search.js";
import { Timeline } from "../timeline/timeline.js";
import { Navigation } from "./navigation.js";
import { keepScrolledTo } from "./scroll.js";
import { SignIn } from "./sign-in.js";
import { Toast } from "./toast.js";

export function App(): VNode {
  const { token, isLocked, wasRefused = false } = access.use();
  useLayoutEffect(() => (token ? clearTraces : undefined), [token]);
  useEffect(() => {
    if (wasRefused && !isLocked) toast.set({ text: "Your token was refused. None is needed here, so it was dropped." });
  }, [wasRefused, isLocked]);
  return isLocked ? <SignIn wasWrong={wasRefused} /> : <Shell key={token} />;
}

/** What a token's holder saw is not left for the next person. The views go with the shell, and this is the rest. */
function clearTraces(): void {
  // A mistyped token has shown nothing, and the address is then where its holder still wants to go.
  if (me.get()) replaceRoute("");
  me.set(undefined);
  toast.set(undefined);
  document.title = "Stillroom";
}

function Shell(): VNode {
  const here = route.use();
  const place = `${here.view} ${here.params.id ?? here.params.name}`;
  const main = useRef<HTMLElement>(null);
  const waiting = useWaiting();
  // Asked again and again, which is also how a view that asks for nothing else learns that its token was revoked.
  const whoami = useAnswer("whoami", {}, LIVE).data;
  useEffect(() => me.set(whoami), [JSON.stringify(whoami)]);
  // As on a new page, reading starts from the top, or from where it had got to.
  useLayoutEffect(() => {
    if (!main.current) return;
    if (!main.current.contains(document.activeElement)) main.current.focus({ preventScroll: true });
    return keepScrolledTo(here.scrollY ?? 0, main.current);
  }, [here.step]);
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("keydown", searchOnSlash, listening);
    addEventListener("focus", refresh, listening);
    return () => listening.abort();
  }, []);
  return (
    <div class="shell">
      <Navigation view={here.view || "project"} waiting={(waiting.candidates ?? 0) + (waiting.conflicts ?? 0)} />
      <main ref={main} tabIndex={-1} key={place}>
        {viewOf(here, waiting)}
      </main>
      <Toast />
    </div>
  );
}

function viewOf({ view, params }: Route, waiting: Waiting): VNode {
  if (view === "" || view === "project") return <ProjectView params={params} isStart={view === ""} />;
  if (view === "overview") return <Overview waiting={waiting} />;
  if (view === "search") return <Search params={params} />;
  if (view === "review") return <Review params={params} waiting={waiting} />;
  if (view === "timeline") return <Timeline params={params} />;
  if (view === "graph") return <GraphView params={params} />;
  if (view === "note" && params.id) return <NoteView id={params.id} params={params} />;
  return (
    <Empty icon="search" title="There is no such page">
      <a href={hrefOf("overview")}>Go to the overview</a>
    </Empty>
  );
}

function searchOnSlash(event: KeyboardEvent): void {
  const isTyping = event.target instanceof Element && event.target.matches("input, textarea, select");
  if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (route.get().view === "search") document.querySelector<HTMLElement>("[type=search]")?.focus();
  else location.hash = hrefOf("search");
}
