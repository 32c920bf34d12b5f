/** What any software project speaks of. Such a word ties every note to every other, and so names nothing. */
const GENERIC = new Set(
  `ai api ci cd cli cpu css csv db html http https id json llm md mr os pr readme sdk sql ssh svg ui url ux xml yaml
  add apply build bump change check clean close commit copy create delete edit execute export fail fetch fix get have
  implement import install keep lint list load log make merge modify move open pass pull push read remove rename replace
  return run save set skip start stop sync test update use verify write
  action app argument body branch bug client code command config content context data default description dev diff doc
  error example feature field file flag function git goal head help index input issue item key line main master message
  method mode name option origin output package path phase plan problem result review root server setting source src
  state status step summary target task text title type value version warning
  cause decision design e2e faq implementation insert instruction quick schema
  any boolean false nil none null number object string true undefined unknown void
  done high low major medium minor new old optional partial patch ready`.split(/\s+/),
);

/** A commit's hash, a priority such as P2, or a bare file extension. */
const LABEL = /^(?=.*\d)[\da-f]{7,40}$|^p\d$|^\.[a-z]{1,2}$/;

/** Whether a word that was found in prose, in any of its forms, is too general to be an entity. */
export function isGeneric(word: string): boolean {
  const lower = word.toLowerCase();
  const forms = [lower, lower.replace(/[sd]$/, ""), lower.replace(/e[sd]$/, ""), lower.replace(/ie[sd]$/, "y")];
  return LABEL.test(lower) || forms.some((form) => GENERIC.has(form));
}
