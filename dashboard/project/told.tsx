import type { VNode } from "preact";
import { useAnswer } from "../answers.js";
import type { Input, Project } from "../api.js";
import { counted } from "../format.js";
import { Panel } from "../parts/layout.js";
import { ServedItems } from "../parts/served.js";
import { Loaded, Notice } from "../parts/states.js";
import { setParams } from "../route.js";

// Both panels call what the hooks call. They name no session, so nothing is recorded as served.

const placeOf = ({ name, folders }: Project): Pick<Input<"moment">, "project" | "cwd"> => ({
  project: name,
  cwd: folders[0],
});

const sizeOf = (text?: string): VNode | undefined =>
  text ? <small class="muted">{counted(text.length, "character")}</small> : undefined;

export function Briefing({ project }: { project: Project }): VNode {
  const answer = useAnswer("moment", { event: "session-start", ...placeOf(project) });
  return (
    <Panel title="What the next session is told" aside={sizeOf(answer.data?.text)}>
      <Loaded answer={answer}>
        {({ text, warning }) => (
          <div class="stack">
            {warning && <Notice tone="warn" text={warning} />}
            {text ? <pre class="told">{text}</pre> : <p class="muted">Nothing, so far.</p>}
          </div>
        )}
      </Loaded>
    </Panel>
  );
}

export function TryPrompt({ project, prompt = "" }: { project: Project; prompt?: string }): VNode {
  const input = prompt.trim() ? { event: "prompt" as const, prompt, afterStart: true, ...placeOf(project) } : undefined;
  const answer = useAnswer("moment", input, { delayMs: 300 });
  return (
    <Panel title="Try a prompt" aside={input && sizeOf(answer.data?.text)}>
      <div class="stack trial" aria-busy={answer.isLoading}>
        <textarea
          aria-label="A prompt"
          placeholder="Type what you would ask your agent, to see what the hooks would add."
          value={prompt}
          onInput={(event) => setParams({ prompt: event.currentTarget.value })}
        />
        {input && (
          <Loaded answer={answer}>
            {({ text, items }) =>
              text ? (
                <>
                  <ServedItems items={items} />
                  <pre class="told">{text}</pre>
                </>
              ) : (
                <p class="muted">
                  Nothing would be added: beyond what the session was told at its start, no note is likely enough to
                  help.
                </p>
              )
            }
          </Loaded>
        )}
      </div>
    </Panel>
  );
}
