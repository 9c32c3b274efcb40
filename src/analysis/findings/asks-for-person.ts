// Whether a user wants a person in place of the agent, told from English wording. It misses rather than guesses.
import { plain } from "../wording.ts";

/** Spares most messages the long search. */
const MAY_ASK =
  /human|person|agent|supervisor|manager|rep\b|representative|operator|(?:some|any)(?:one|body)|transfer|support|service|care|staff/i;
const DESK = "(?:customer (?:service|support|care)|support)";
const KIND = `(?:(?:real|live|actual|human|${DESK}) )`;
const ROLE = "(?:human|person|agent|supervisor|manager|representative|rep|operator|member of staff)";
const PERSON =
  `(?:(?:(?:an?|your|one of your|some|another) )?${KIND}{0,2}${ROLE}s?|the (?:${KIND}${ROLE}|manager|supervisor)|` +
  `some(?:one|body)(?! (?:at|from|in) (?:my|our))|${DESK})\\b(?![-'])`;
/** What may follow a request, where another noun would make it one for something else. */
const END = "(?= (?:agent|being|please|now|asap|i|who|or|available|here|there|to (?:help|talk|speak))\\b|[.,!?]|$)";
/** Talking to someone is a request only as the user's own wish, or as a command. */
const WISH = "(?<=^|\\b(?:i|i'd|i'm|i've|me|we|please|possible|way|like|need|want|wanna)\\b[^'\"]{0,60})";
const ASKS = new RegExp(
  [
    `\\b(?=speak|talk|chat)${WISH}(?:speak|talk|chat)(?:ing)? (?:directly )?(?:to|with) ${PERSON}`,
    `\\b(?:connect(?:ing)?|transfer(?:ring)?|put|pass|hand|forward|escalate) (?:me|us|this|my (?:call|case|chat|request)) (?:through |over )?(?:to|with) ${PERSON}`,
    "\\btransfer me(?=[.,!?]|$| (?:please|now|then|so|if)\\b)",
    `\\b(?:be|being|get) (?:transferred|connected|put through) (?:to|with) ${PERSON}`,
    `\\b(?:(?:get|give) me|i (?:just |really )?(?:want|need|demand)|i'd like|is there) (?:an?|any|your) (?:${KIND}+${ROLE}|(?!person)${ROLE})${END}`,
    "\\bis there (?:some|any)(?:one|body)(?: else)? i (?:can|could) (?:speak|talk) (?:to|with)\\b",
    "^can a (?:human|real person) help\\b",
    "^(?:an? )?(?:human|real person|live agent|human agent|representative|operator)(?:,? (?:please|now))?[.!]*$",
  ].join("|"),
  "i",
);
/** Before the request, in its clause: a refusal, a plan of the user's own, talk of what happened earlier, or of how. */
const NOT_ASKING = new RegExp(
  "\\b(?:don't (?:really )?(?:want|need|wish)|do not|not to|rather not|no need|never|without|avoid|instead of|" +
    "i'll|i will|after|already|earlier|am i|are we|how (?:to|do i|can i) \\w+ \\w+|how should)\\b|" +
    "\\b(?:don't|not|was|were|been|was \\w+) $",
  "i",
);

export function asksForPerson(message: string | null): boolean {
  const text = plain(message);
  if (!MAY_ASK.test(text)) return false;
  return text.split(/(?<=[.!?])\s+|\n/).some((sentence) => {
    const at = sentence.search(ASKS);
    const before = sentence.slice(0, at).split(/[,;:]|\b(?:but|so|and(?= i\b))\b/i);
    return at >= 0 && !NOT_ASKING.test(before.at(-1) ?? "");
  });
}
