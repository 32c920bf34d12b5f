import type { Signal } from "./signals.js";

export type Kind = "instruction" | "preference" | "decision" | "fact" | "fix" | "correction" | "insight" | "procedure";

/** A grammatical shape in which people say things that last. It is tried at the start of a clause. */
export interface Form {
  signal: Signal;
  kind: Kind;
  pattern: RegExp;
}

/** Stands in for a verb's base form: no participle, no third person, and none of the closed classes. */
const VERB =
  "(?!(?:mind|been|seen|heard|had|thought|done|got|knew|saw|was|were|is|are|am|the|an?|my|our|your|i|we|you|it|this|that|there|they|in|on|at|to|up|so|too|good|nice|happy|glad|worry|know|think|bother|understand|see|care)\\b)(?!\\w{2,}(?:[^e]ed|[^su]s)\\b(?<!embed))(?!\\w{3,}ing\\b(?<!string))[a-z][a-z-]+\\b";
const ADVERBS = "(?:(?:\\w+ly|much|still|also|just|do|always|often) )*";
const MUST = "(?:should|must|need to|have to|are to)";
const YOU = `(?:(?:you|we) ${MUST} |i(?: want| need|'d like| would like) you to |(?:make|be) sure (?:to|you|that you) |(?:can|could) you (?:please )?)`;
const HENCEFORTH = "(?:from now on|from here on(?: out)?|going forward|moving forward|henceforth)";
const ORDER = `(?:please |${YOU})?(?:always |never |only |don't |do not )?${VERB}`;
const EACH_TIME =
  "(?:whenever|(?:every|each|any) ?time|when (?:i ask|i say|you|\\w+ing)|(?:before|after) (?:every|each|any|(?:you|\\w+ing)(?![^,]*\\b(?:that|this|it|them|start|continue|go)\\b)))";
const WE = "(?:we|our team|the team|(?:this|the|our) (?:repo|repository|project|codebase))";
const PERSON = "(?:the )?(?:user|owner|operator)";
const SETTLED =
  "(?:decided(?! (?:whether|if|between)\\b)|chose|chosen|agreed|opted|settled on|standardi[sz]ed on|went with|gone with|picked|(?:switched|migrated|moved) (?:from|to)|going with|sticking with)";

const form = (signal: Signal, kind: Kind, ...shapes: string[]): Form => ({
  signal,
  kind,
  pattern: new RegExp(`^(?:${shapes.join("|")})`, "i"),
});

/** The first that fits a clause names it. */
export const FORMS: readonly Form[] = [
  form(
    "standing",
    "instruction",
    `(?:(?:in|for|on) [^,]{2,40}, )?(?:please )?(?:${YOU}|remember(?: to|[:,]) )?(?:always|never(?: ever)?|(?:don't|do not) ever),? ${VERB} \\S`,
    `(?:[\\w-]+ ){1,5}(?:should|must) (?:always|never) ${VERB}`,
    `(?:[\\w-]+ ){1,5}(?:should|must) .{2,120}, always[.!]*$`,
    // With no article, the object is things in general: "stop adding emojis".
    "stop (?:adding|using|putting|writing|asking|including|creating|making|apologi[sz]ing) (?!(?:an?|the|my|our|your|so)\\b)\\S",
    `we (?:always|never) (?!have\\b)${VERB} \\S`,
    `${HENCEFORTH}[,:]? (?!i\\b(?! want| need| prefer|'d like)|(?:how|what|which|should|can i)\\b)\\S+ \\S`,
    `(?:by default|in (?:the )?future|next time|as a (?:general )?rule|in general)[,:]? ${ORDER} \\S`,
    `${EACH_TIME}\\b[^,]{2,120}, ${ORDER} (?!(?:is|are|was|\\w+ed)\\b)\\S`,
    `(?:don't |do not )?${VERB} (?!(?:is|are|was|\\w+ed)\\b).{2,200}\\b(?:from now on|going forward|in future|whenever (?:you|i)|(?:every|each) time (?:you|i)|(?:before|after) (?:every|each) (?:commit|push|change|release|deploy))\\b`,
    `(?:(?:new|house|standing|project) )?(?:rule|convention|policy): \\S`,
  ),
  form("reminder", "instruction", "(?:remember|don't forget|make sure|be sure) to \\S"),
  form(
    "remember",
    "fact",
    "(?:remember|keep in mind|bear in mind|don't forget|for future reference|for the record)(?: that|[:,]| this:| (?=(?:the|my|our|i|we)\\b))\\s*\\S",
  ),
  form(
    "preference",
    "preference",
    `i ${ADVERBS}prefer\\b`,
    `(?:for|when|in) [^,]{2,80}, i ${ADVERBS}prefer\\b`,
    `my (?:\\w+ )?(?:preference|(?:favou?rite|preferred) [\\w -]{2,40}) (?:is|are)\\b`,
    `i ${ADVERBS}(?:hate|dislike|can't stand) \\S`,
    `i ${ADVERBS}(?:like|want) (?:my|all|answers|replies|responses) .*\\b(?:to be|kept|short|brief|concise|in|with)\\b`,
    `${PERSON} ${ADVERBS}(?:prefers|dislikes|hates)\\b`,
  ),
  form(
    "taste",
    "preference",
    `(?:i|we)(?:'d| would) ${ADVERBS}(?:prefer|rather)\\b`,
    `we ${ADVERBS}prefer\\b`,
    `i ${ADVERBS}(?:don't |do not )?(?:like|love|enjoy|favou?r) (?!(?:how|the|your|what|where)\\b)\\S`,
    `i(?: (?:always|usually|never|tend to) (?!have\\b)${VERB}|(?:'m| am) (?:not )?a (?:big )?fan of) \\S`,
    `${PERSON} (?:likes|always|never)\\b`,
  ),
  form(
    "identity",
    "fact",
    "my name(?: is|'s) \\S",
    "(?:you can )?call me \\S+$",
    "i (?:now |currently )?(?:live in|work (?:as|at|for)) \\S",
    "i(?:'m| am) (?:\\w+ly )?(?:allergic to|based in|(?:a )?(?:vegan|vegetarian)\\b|colou?r-?blind)",
  ),
  form(
    "decision",
    "decision",
    `(?:i|we|the team|${PERSON})(?:'ve|'re|'m| have| has| are| am)? ${ADVERBS}${SETTLED} \\S`,
    "(?:decision:|decided(?::| to| on| against)) \\S",
  ),
  form(
    "proposal",
    "decision",
    "(?:let's|lets|we'll|we will) (?:just )?(?:use|go with|stick with|stay on|switch to|standardi[sz]e on) \\S",
    "going with \\S",
  ),
  form(
    "convention",
    "instruction",
    `(?:(?:in|for) [^,]{2,40},? )?${WE} (?:only |don't |do not |doesn't |does not )?(?:uses?|deploys?|requires?|follows?) \\S`,
  ),
  form(
    "complaint",
    "preference",
    "(?:i've noticed (?:that )?you|you keep \\w+ing|you're (?:being )?(?:way |far )?too|you always) \\S",
  ),
  form(
    "choice",
    "instruction",
    "(?:just |only |you should |you need to )?(?:use|prefer|stick (?:to|with)|switch to) (?!(?:an?|the|some|your)\\b)\\S",
  ),
  form("prohibition", "instruction", `(?:don't|dont|do not) ${VERB} \\S`, "(?:stop|avoid|quit) \\w+ing \\S"),
];
