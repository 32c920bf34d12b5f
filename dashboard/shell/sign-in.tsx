import type { VNode } from "preact";
import { signIn } from "../access.js";
import { Notice } from "../parts/states.js";
import { useFocus } from "../parts/use-focus.js";
import { Brand } from "./navigation.js";

export function SignIn({ wasWrong }: { wasWrong: boolean }): VNode {
  const field = useFocus<HTMLInputElement>();
  return (
    <main class="sign-in">
      <form
        class="card"
        onSubmit={(event) => {
          event.preventDefault();
          const given = new FormData(event.currentTarget);
          signIn(String(given.get("token")).trim(), given.has("keep") ? localStorage : sessionStorage);
        }}
      >
        <Brand />
        <h1>This memory needs a token</h1>
        <p class="muted">
          Make one on the machine that runs Stillroom:{" "}
          <code class="command">stillroom token create --unscoped --access write</code>
          <small>
            In a clone that is not installed, write <code>dist/services/cli/main.js</code> for <code>stillroom</code>.
          </small>
        </p>
        {wasWrong && <Notice tone="bad" text="That token was not accepted. It may have been revoked." />}
        <label>
          Token
          <input ref={field} name="token" type="password" required pattern="\s*[!-~]+\s*" autocomplete="off" />
        </label>
        <label class="check">
          <input name="keep" type="checkbox" /> Keep it on this device
        </label>
        <button type="submit" class="primary">
          Open
        </button>
      </form>
    </main>
  );
}
