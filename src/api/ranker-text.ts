// A ranker's rules and results, in the words that the commands and the pages share.
import { revealed } from "../lib/revealed.ts";
import { ANY_LESSON, MEMORY_ITEM, MOST_SHARED_WORDS, NO_LESSON } from "../model/memory.ts";
import type { RankerComparison, RankerRule, RankerView, Training } from "./rankers.ts";

const points = (share: number): string => `${share > 0 ? "+" : ""}${(share * 100).toFixed(1)}`;

export const describeGain = ({ mean, low, high }: RankerRule["gain"]): string =>
  `${points(mean)} points (${points(low)} to ${points(high)})`;

export function describeRule(rule: RankerRule, titles: RankerView["titles"]): string {
  const { item, change, shared_words, beside, except_beside } = rule;
  const named = (id: string): string => (titles[id] ? `“${revealed(titles[id])}” (${id})` : id);
  const rival = (id: string): string =>
    id === NO_LESSON ? "no other lesson matches" : `the best other match is ${named(id)}`;
  const what = item.startsWith(MEMORY_ITEM) ? `a user's own ${item.slice(MEMORY_ITEM.length)}` : named(item);
  const words = shared_words === 1 ? "1 word" : `${shared_words}${shared_words < MOST_SHARED_WORDS ? "" : "+"} words`;
  return [
    change === "leave_out" ? `Leave out ${what}` : `Put ${what} first`,
    ` when it shares ${words} with the request`,
    beside === ANY_LESSON ? "" : ` and ${rival(beside)}`,
    except_beside.length > 0 ? `, unless ${except_beside.map(rival).join(" or ")}` : "",
  ].join("");
}

const FINDINGS: Record<RankerComparison["verdict"], string> = {
  better: "It is better than text search.",
  worse: "It is worse than text search.",
  inconclusive: "These turns cannot tell it from text search.",
  too_little_data: "There is too little data to tell it from text search.",
};

export function describeComparison(comparison: RankerComparison): string {
  const { turns, changed, untested, as_ranker, as_search, least_conversations, gain, verdict } = comparison;
  return [
    FINDINGS[verdict],
    `It changes ${changed} of ${turns} turns later than those it was trained on.`,
    gain && `On a changed turn it gains ${describeGain(gain)}, at 95%.`,
    `Conversations that went its way: ${as_ranker}; the way of text search: ${as_search}.`,
    !gain && `Each side needs ${least_conversations}.`,
    untested > 0 && `Changed turns left out, since they had no chance of going both ways: ${untested}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function describeNoRanker({ turns, by_chance, explore_rate }: Training): string {
  const advice =
    explore_rate > 0
      ? "Text search may be right already, or it takes more turns."
      : "Exploration is off, so only the holdout varies what is told. An operator can set explore_rate in the memory settings.";
  return `No ranker was made: in ${turns} turns, of which chance changed ${by_chance}, nothing was shown to beat text search. ${advice}`;
}
