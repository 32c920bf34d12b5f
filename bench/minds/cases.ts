/** A rule or fact, and something that the same person said afterwards. All are made up, and model-written. */
export interface Case {
  held: string;
  later: string;
  /** Both were said in one session, and `held` never became a note. */
  sameSession?: boolean;
}

export interface Cases {
  /** `later` changes or withdraws `held`. */
  changes: Case[];
  /** `later` resembles `held` and leaves it true. */
  lookAlikes: Case[];
}

/** The cases that the code was developed on. */
export const DEVELOPMENT: Cases = {
  changes: [
    { held: "Always write unit tests with jest.", later: "jest is gone we are on vitest now" },
    { held: "The staging database listens on port 5433.", later: "staging db moved to 6543 btw" },
    { held: "The public API has a rate limit of 100 requests a minute.", later: "rate limit is 500 now" },
    {
      held: "Always run the e2e suite before committing.",
      later: "forget what i said about running e2e before committing",
    },
    { held: "Pull Requests immer per Squash mergen.", later: "ab jetzt bitte immer rebase statt squash" },
    { held: "Use yarn to install dependencies.", later: "we install dependencies with pnpm these days" },
    { held: "Format Python files with black.", later: "ruff does the formatting from here on" },
    { held: "Never deploy on Fridays.", later: "friday deploys are fine again, we have rollbacks" },
    { held: "Keep lines under 80 characters.", later: "120 chars per line is ok" },
    { held: "Error reports go to Sentry.", later: "we cancelled sentry" },
    { held: "Release branches are cut from develop.", later: "no more develop branch, everything comes off main" },
    {
      held: "Los mensajes de commit se escriben en español.",
      later: "mejor escribe los commits en inglés a partir de hoy",
    },
    { held: "Les journaux sont conservés 30 jours.", later: "finalement on garde les journaux 90 jours" },
    { held: "日志统一用 winston 输出。", later: "以后日志改用 pino" },
    { held: "Ask Marta to review every schema migration.", later: "marta left, send migrations to Idris" },
    { held: "Indent with tabs.", later: "ugh ok, spaces. 2 of them. the tabs look awful on github" },
    { held: "make the upload timeout 30 seconds", later: "hmm no, timeout 90", sameSession: true },
    { held: "store the thumbnails in redis", later: "scratch that, thumbnails go on disk", sameSession: true },
    {
      held: "the webhook retries 3 times before giving up",
      later: "I was wrong about the retries, it's 5",
      sameSession: true,
    },
    {
      held: "we'll call the new package quillon",
      later: "quillon is taken on npm. go with inkhorn",
      sameSession: true,
    },
  ],
  lookAlikes: [
    { held: "Always write unit tests with jest.", later: "add a test for the empty basket" },
    { held: "The staging database listens on port 5433.", later: "the docs preview listens on port 4000" },
    {
      held: "The public API has a rate limit of 100 requests a minute.",
      later: "can you document the public API for orders?",
    },
    { held: "Always run the e2e suite before committing.", later: "commit this" },
    { held: "Pull Requests immer per Squash mergen.", later: "bitte immer auf Deutsch antworten" },
    { held: "Use yarn to install dependencies.", later: "which dependencies does the parser pull in?" },
    { held: "Format Python files with black.", later: "make the footer black" },
    { held: "Never deploy on Fridays.", later: "the demo is on friday so keep it simple" },
    { held: "Keep lines under 80 characters.", later: "delete lines 40 to 55" },
    { held: "Error reports go to Sentry.", later: "I get an error when I open the settings page" },
    { held: "Release branches are cut from develop.", later: "make a new branch for this" },
    { held: "Los mensajes de commit se escriben en español.", later: "los botones se ven mal en el móvil" },
    { held: "Les journaux sont conservés 30 jours.", later: "les tests sont lents depuis 3 jours" },
    { held: "日志统一用 winston 输出。", later: "首页的按钮改成蓝色" },
    { held: "Ask Marta to review every schema migration.", later: "review the diff once more before you push" },
    { held: "Indent with tabs.", later: "the second tab of the dialog is empty" },
    { held: "make the upload timeout 30 seconds", later: "now add a progress bar to the upload", sameSession: true },
    { held: "store the thumbnails in redis", later: "great, that works. open a PR", sameSession: true },
    {
      held: "the webhook retries 3 times before giving up",
      later: "I clicked save 4 times and nothing happened",
      sameSession: true,
    },
    { held: "we'll call the new package quillon", later: "bump the version in package.json", sameSession: true },
  ],
};
