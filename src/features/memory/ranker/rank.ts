// Applies a ranker. Recalls, rollouts and the comparison all decide here.
import type { Features, Ranker } from "../../../api/rankers.ts";
import { ANY_LESSON } from "../../../model/memory.ts";

/** Chance would almost never make more at once, so the comparison could not measure them. */
const MAX_CHANGES = 2;

export const keyOf = ({ item, change, shared_words, beside }: Features): string =>
  `${item} ${change} ${shared_words} ${beside}`;

/** Of a recall's options, those on which text search is overruled, the surest gain first. */
export type Rank = <Option extends Features>(options: Option[]) => Option[];

export const TEXT_SEARCH: Rank = () => [];

export function rankBy({ rules }: Ranker): Rank {
  const byKey = new Map(rules.map((rule) => [keyOf(rule), rule]));
  return (options) =>
    options
      .flatMap((option) => {
        const rule = byKey.get(keyOf(option)) ?? byKey.get(keyOf({ ...option, beside: ANY_LESSON }));
        return rule && !rule.except_beside.includes(option.beside) ? { option, gain: rule.gain.low } : [];
      })
      .sort((a, b) => b.gain - a.gain)
      .slice(0, MAX_CHANGES)
      .map(({ option }) => option);
}
