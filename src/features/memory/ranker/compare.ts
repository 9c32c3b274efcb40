// A ranker against text search, on turns that it never saw.
import type { Ranker, RankerComparison } from "../../../api/rankers.ts";
import { EventLoopShare } from "../../../lib/event-loop-share.ts";
import type { OwnStores } from "../stores.ts";
import { type Trial, weigh } from "./gain.ts";
import { rankBy } from "./rank.ts";

const Z_95 = 1.96;
/** On each side, as for lift. */
const LEAST_CONVERSATIONS = 20;

/** A turn's changes are weighed together, since two lessons may each be needless only while the other is told. */
export async function compare(stores: OwnStores, ranker: Ranker): Promise<RankerComparison> {
  const [rank, share] = [rankBy(ranker), new EventLoopShare()];
  const turns = await stores.choices.turns(ranker.agent, Date.parse(ranker.until));
  const changed: Trial[] = [];
  for (const { conversation, score, choices } of turns) {
    if (share.isSpent) await share.giveWay();
    const changes = rank(choices);
    if (changes.length === 0) continue;
    const made = changes.filter((choice) => choice.made).length;
    const chances = {
      changed: changes.reduce((all, { chance }) => all * chance, 1),
      unchanged: changes.reduce((none, { chance }) => none * (1 - chance), 1),
    };
    const side = made === changes.length ? "changed" : made === 0 ? "unchanged" : null;
    changed.push({ conversation, score, chances, side });
  }

  const trials = changed.filter(({ chances }) => chances.changed > 0 && chances.unchanged > 0);
  const weighed = trials.length > 0 ? weigh(trials, Z_95) : undefined;
  const { changed: as_ranker = 0, unchanged: as_search = 0 } = weighed?.conversations ?? {};
  const gain = weighed && Math.min(as_ranker, as_search) >= LEAST_CONVERSATIONS ? weighed.gain : null;
  return {
    ranker_id: ranker.id,
    after: ranker.until,
    turns: turns.length,
    changed: changed.length,
    untested: changed.length - trials.length,
    as_ranker,
    as_search,
    least_conversations: LEAST_CONVERSATIONS,
    gain,
    verdict: !gain ? "too_little_data" : gain.low > 0 ? "better" : gain.high < 0 ? "worse" : "inconclusive",
  };
}
