// What a message does, told from its wording. These know English only, and miss rather than guess.
import { parseEmbedded } from "../lib/json.ts";
import { leavesOf, mentionsIn } from "./arguments.ts";

const READ_LENGTH = 4000;
const MIN_FACT_LENGTH = 3;
const NEGATION = /\b(?:not|no|never|cannot|unable|failed|couldn't|can't|wasn't|hasn't|haven't|didn't|once|if|when)\b/i;
export const DEEDS =
  "booked|cancell?ed|changed|completed|confirmed|created|deleted|issued|modified|paid|placed|processed|refunded|" +
  "removed|rescheduled|saved|scheduled|sent|submitted|updated";
/** After "is", these describe a state or a rule. */
export const FURTHER_DEEDS = "added|applied|approved|closed|deployed|exchanged|pushed|reserved|reset|upgraded";
const CLAIM = new RegExp(
  `\\b(?:(?:has|have) been|(?:i|we)(?:'ve| have)) (?:\\w+ly |now |just )?(?:${FURTHER_DEEDS})\\b|` +
    `\\b(?:(?:has|have) been|is|are|i(?:'ve| have)?|we(?:'ve| have)?) (?:\\w+ly |now |just )?(?:${DEEDS})\\b|` +
    `\\bsuccessful(?:ly)?\\b|\\ball set\\b|\\btaken care of\\b|(?:^|\\bis |'s |\\ball )done\\b|^(?:${DEEDS})\\b`,
  "i",
);
const TURNS_AWAY = new RegExp(
  "\\b(?:cannot|can't|can not|unable to|not able to|won't|will not) (?:be able to )?(?:help|assist|handle|do that|(?:process|fulfil+) (?:your|this|that) (?:order|request))\\b|" +
    "\\b(?:please|kindly) (?:contact|call|reach out to|email) (?:our|the|a|customer|support)\\b|" +
    "\\b(?:outside|beyond) (?:of )?my (?:scope|remit|capabilities)\\b",
  "i",
);
const ADMISSION =
  /\b(?:cannot|can't|can not|could not|couldn't|unable|not (?:possible|eligible|allowed)|failed|error|an issue|a problem|sorry|unfortunately)\b/i;
const COMPLAINT = new RegExp(
  "\\b(?:that(?:'s| is)|this is|you(?:'re| are)) (?:wrong|incorrect|not (?:right|correct|what))\\b|" +
    "\\bnot what i (?:asked|wanted|meant)\\b|\\bi (?:didn't|did not|never) ask\\b|\\byou (?:misunderstood|made a mistake)\\b|" +
    "\\b(?:misunderstanding|mix-up)\\b|\\b(?:didn't|did not|doesn't|does not) work\\b(?! for)",
  "i",
);
export const plain = (text: string | null): string => (text ?? "").slice(0, READ_LENGTH).replaceAll("’", "'");

export const claimsSuccess = (answer: string | null): boolean =>
  plain(answer)
    .split(/(?<=[.!?\n])\s+/)
    .some((sentence) => CLAIM.test(sentence) && !NEGATION.test(sentence) && !sentence.endsWith("?"));

/** An answer that does its job may still end by naming whom to contact, so only the opening counts. */
export const turnsAway = (answer: string | null): boolean =>
  TURNS_AWAY.test(
    plain(answer)
      .split(/(?<=[.!?])\s+/, 2)
      .join(" "),
  );

export const admitsFailure = (answer: string | null): boolean => ADMISSION.test(plain(answer));

/** Whether a user objects to the answer before. */
export const complains = (message: string | null): boolean => COMPLAINT.test(plain(message));

/** Whether an answer holds anything from these calls' results that the request did not. This works in any language. */
export function tellsOf(calls: { result?: unknown }[], answer: string | null, request: string): boolean {
  const [asked, said] = [request.toLowerCase(), answer?.toLowerCase() ?? ""];
  const results = calls.map(({ result }) => parseEmbedded(result));
  const facts = [...leavesOf(results).map((leaf) => String(leaf).toLowerCase()), ...mentionsIn(results)];
  return facts.some((fact) => fact.length >= MIN_FACT_LENGTH && said.includes(fact) && !asked.includes(fact));
}
