// Compares the model judge's scores with people's labels.
import type { Feedback } from "../../api/feedback.ts";
import type { Agreement, Counts, JudgeAgreement } from "../../api/review.ts";
import { truncate } from "../../lib/text.ts";
import { LOW_REWARD } from "../../model/findings.ts";
import { readLoopSettings } from "../loop/index.ts";
import { kappaOf } from "./kappa.ts";
import type { JudgedLabel } from "./label-store.ts";
import type { ReviewNeeds } from "./stores.ts";

const [MIN_TURNS, MIN_OF_EACH] = [20, 5];
const MAX_DIFFERENCES = 100;

type Pair = JudgedLabel & { judgement: Feedback };

function cellOf({ verdict, judgement }: Pair): keyof Counts {
  if ((judgement.score ?? 0) >= LOW_REWARD) return verdict === "good" ? "both_good" : "only_judge_good";
  return verdict === "good" ? "only_person_good" : "both_bad";
}

function tooFew(counts: Counts): string | null {
  const [good, bad] = [counts.both_good + counts.only_person_good, counts.both_bad + counts.only_judge_good];
  if (good + bad >= MIN_TURNS && Math.min(good, bad) >= MIN_OF_EACH) return null;
  return `Too few to tell: it takes ${MIN_TURNS} scored turns, with ${MIN_OF_EACH} labelled good and ${MIN_OF_EACH} bad. There are ${good} good and ${bad} bad.`;
}

async function compare(stores: ReviewNeeds, judge: string, pairs: Pair[]): Promise<JudgeAgreement> {
  const counts: Counts = { both_good: 0, both_bad: 0, only_person_good: 0, only_judge_good: 0 };
  for (const pair of pairs) counts[cellOf(pair)]++;
  const differing = pairs.filter((pair) => cellOf(pair).startsWith("only"));
  const differences: JudgeAgreement["differences"] = [];
  for (const { turn_id, agent, verdict, reviewer, judgement } of differing.slice(0, MAX_DIFFERENCES)) {
    const input = (await stores.turns.get(turn_id, agent))?.input ?? null;
    const said = { score: judgement.score ?? 0, reason: judgement.comment && truncate(judgement.comment, 500) };
    differences.push({ trajectory_id: turn_id, input: input && truncate(input, 200), verdict, reviewer, ...said });
  }
  const [share, too_few] = [(pairs.length - differing.length) / pairs.length, tooFew(counts)];
  return { judge, turns: pairs.length, counts, share, kappa: too_few ? null : kappaOf(counts), too_few, differences };
}

export async function agreementOf(stores: ReviewNeeds, agent: string, queue?: string): Promise<Agreement> {
  const labels = await stores.reviewLabels.judged({ agent, queue });
  const pairs = labels.filter((label): label is Pair => label.judgement !== undefined);
  const unscored = labels.filter(({ judgement }) => !judgement);
  const items: JudgeAgreement[] = [];
  for (const [judge, ofJudge] of Map.groupBy(pairs, ({ judgement }) => judgement.name ?? ""))
    items.push(await compare(stores, judge, ofJudge));
  return {
    labelled: labels.length,
    unscored: unscored.length,
    waiting: unscored.filter(({ judging }) => judging === "waiting").length,
    failed: unscored.filter(({ judging }) => judging === "failed").length,
    judge: (await readLoopSettings(stores.settings, agent)).judge?.name ?? null,
    items,
  };
}
