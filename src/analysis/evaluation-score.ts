// The convention gives an evaluation neither a scale nor a direction: 1 is the best of 0 to 1 and the worst of 1 to 5,
// and high toxicity is bad. A score is given only where the label or the name leaves no doubt.

/** Names of things that are better absent. Being free of one does not make a task solved. */
const HARM =
  /\b(toxi|halluc|bias|harm|hate|violen|sexual|unsafe|safe|risk|error|fail|refus|jailbr|inject|attack|leak|pii|profan|frustrat|complain|contradict|latency|cost|loss|distance|non?\b|not\b)/;
/** Names of yes-or-no questions and of shares, for which 1 can only be the best. */
const SHARE =
  /\b(correct|success|solved|resolved|pass|match|accura|valid|verif|thumb|reward|precision|recall|f1\b|faithful|factual|task complet)/;
/** Names of qualities, which are as often graded from 1 to 5. */
const GRADE =
  /\b(relevan|helpful|useful|quality|coheren|fluen|grounded|complete|adheren|resolution|satisf|similar|clarity|concise|complian|feedback|rating|overall)/;

const GOOD =
  /^(pass(ed)?|correct|relevant|success(ful)?|good|helpful|thumbs? up|accurate|grounded|faithful|factual|(re)?solved)$/;
const BAD =
  /^(fail(ed|ure)?|bad|wrong|thumbs? down|toxic|unsafe|hallucinated|(in|ir|un|not )(correct|relevant|successful|helpful|accurate|grounded|faithful|factual|(re)?solved))$/;
const ANSWERS = new Map([
  ["yes", 1],
  ["true", 1],
  ["no", 0],
  ["false", 0],
]);

const readable = (text: string): string =>
  text
    .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
    .replace(/[\W_]+/g, " ")
    .trim()
    .toLowerCase();

/** From 0 to 1, or null where the result does not say how well the task was solved. */
export function evaluationScore(name: string, value: number | null, label: string | null): number | null {
  const [subject, verdict] = [readable(name), readable(label ?? "")];
  if (HARM.test(subject)) return BAD.test(verdict) ? 0 : null;
  const isQuality = SHARE.test(subject) || GRADE.test(subject);
  const share = value !== null && value >= 0 && value <= 1 ? value : null;
  const stated = GOOD.test(verdict) ? 1 : BAD.test(verdict) ? 0 : isQuality ? ANSWERS.get(verdict) : undefined;
  if (stated !== undefined) return share !== null && Math.round(share) === stated ? share : stated;
  return isQuality && (share !== 1 || SHARE.test(subject)) ? share : null;
}
