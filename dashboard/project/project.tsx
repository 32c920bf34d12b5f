import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { me, useAnswer } from "../answers.js";
import type { Project } from "../api.js";
import { counted } from "../format.js";
import { When } from "../parts/labels.js";
import { Heading } from "../parts/layout.js";
import { pagesOf } from "../parts/more.js";
import { Empty, Loaded } from "../parts/states.js";
import { hrefOf, type Params, projectHref, replaceRoute } from "../route.js";
import { Lessons } from "./lessons.js";
import { Naming } from "./naming.js";
import { LeftOpen, Sessions } from "./sessions.js";
import { Briefing, TryPrompt } from "./told.js";

const CHIPS = 6;

/** The project in the address, else the one that was active last. The dashboard starts here, if there is one. */
export function ProjectView({ params, isStart }: { params: Params; isStart: boolean }): VNode {
  const answer = useAnswer("projects", {});
  const all = answer.data?.projects ?? [];
  const wanted = params.name ?? all[0]?.name ?? "";
  const project =
    all.find(({ name }) => name === wanted) ??
    all.find(({ formerNames }) => formerNames.includes(wanted)) ??
    all.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  // Once it is in the address, the page stays with its project when another becomes the latest.
  useEffect(() => {
    if (project && project.name !== params.name) replaceRoute("project", { ...params, name: project.name });
    else if (isStart && answer.data) replaceRoute("overview");
  }, [answer.data]);
  return (
    <Loaded answer={answer}>
      {() => (
        <>
          {all.some((other) => other !== project) && <Switcher all={all} current={project} />}
          {!project && (
            <Empty icon="project" title={params.name ? `There is no project “${params.name}”` : "No projects yet"}>
              A project appears with its first session or note.
            </Empty>
          )}
          {project && project.name === params.name && <Page project={project} all={all} params={params} />}
        </>
      )}
    </Loaded>
  );
}

/** The latest projects are one click away, and the rest are in a list. */
function Switcher({ all, current }: { all: Project[]; current?: Project }): VNode {
  const near = all.filter((project, place) => place < CHIPS || project === current);
  const rest = all.filter((project) => !near.includes(project)).sort((a, b) => a.name.localeCompare(b.name));
  return (
    <div class="chips switcher">
      {near.map((project) => (
        <a key={project.name} class={project === current ? "chip chosen" : "chip"} href={projectHref(project.name)}>
          {project.name}
        </a>
      ))}
      {rest.length > 0 && (
        <select
          class="chip"
          aria-label="Other projects"
          onChange={({ currentTarget }) => location.assign(projectHref(currentTarget.value))}
        >
          <option value="">{rest.length} more</option>
          {rest.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
    </div>
  );
}

function Page({ project, all, params }: { project: Project; all: Project[]; params: Params }): VNode {
  const { name, notes, sessions, lastActivity, folders } = project;
  const caller = me.use();
  const lead = (
    <div class="byline">
      <span>{counted(sessions, "session")}</span>
      <a href={hrefOf("timeline", { project: name, current: "1" })}>{counted(notes, "note")} in all</a>
      {lastActivity && (
        <span>
          active <When time={lastActivity} />
        </span>
      )}
      {folders[0] && <span title={folders.join("\n")}>{folders[0]}</span>}
    </div>
  );
  return (
    <>
      <Heading title={name} lead={lead}>
        {caller?.seesAll && caller.mayWrite && <Naming project={project} all={all} />}
      </Heading>
      <div class="project">
        <div class="stack">
          <Briefing project={project} />
          <Lessons project={name} params={params} />
        </div>
        <div class="stack">
          <TryPrompt project={project} prompt={params.prompt} />
          <LeftOpen project={name} />
          <Sessions project={name} pages={pagesOf(params, "sessions")} />
        </div>
      </div>
    </>
  );
}
