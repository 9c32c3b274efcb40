// Learns where overruling text search makes turns go better.
import type { Choice, Features, RankerRule, Training } from "../../../api/rankers.ts";
import { EventLoopShare } from "../../../lib/event-loop-share.ts";
import { isoOf } from "../../../lib/time.ts";
import { hashOf } from "../../../model/hash.ts";
import { ANY_LESSON } from "../../../model/memory.ts";
import type { OwnStores } from "../stores.ts";
import { type LoggedTurn, type Trial, weigh } from "./gain.ts";
import { keyOf } from "./rank.ts";

/** A 99% interval, since many rules are tried and each that passes by luck changes what turns are told. */
const Z = 2.576;
/** On each side. */
const LEAST_CONVERSATIONS = 10;
/** On each side, for a situation to be spared a pool's rule. Of thinner ones, nearly half lean each way by luck. */
const LEAST_TO_SPARE = 5;
const MAX_RULES = 200;
const MAX_EXCEPTIONS = 20;

interface Group {
  features: Features;
  trials: Trial[];
  /** Of a pool: the lessons beside which its rule is not to apply. */
  spared: string[];
}
type Groups = Map<string, Group>;

function groupOf(groups: Groups, { item, change, shared_words, beside }: Features): Group {
  const features = { item, change, shared_words, beside };
  const key = keyOf(features);
  const group = groups.get(key) ?? { features, trials: [], spared: [] };
  groups.set(key, group);
  return group;
}

const isByChance = ({ chance }: Choice): boolean => chance > 0 && chance < 1;
const isUnusual = ({ chance, made }: Choice): boolean => made === chance <= 0.5;

/** The rule that these trials suggest, and whether they show that it helps or that it harms. */
function findingOn({ features, trials }: Group): { rule: RankerRule; isShown: boolean; leansAgainst: boolean } {
  const { gain, conversations: sides } = weigh(trials, Z);
  const conversations = new Set(trials.map(({ conversation }) => conversation)).size;
  const thinnest = Math.min(sides.changed, sides.unchanged);
  return {
    rule: { ...features, except_beside: [], gain, conversations },
    leansAgainst: thinnest >= LEAST_TO_SPARE && gain.mean < 0,
    isShown: thinnest >= LEAST_CONVERSATIONS && (gain.low > 0 || gain.high < 0),
  };
}

/**
 * Each situation is judged alone. Those that show nothing alone are pooled, whatever lesson they were beside, and a
 * rule from the pool spares those that lean the other way.
 */
async function rulesFrom(turns: LoggedTurn[]): Promise<RankerRule[]> {
  const share = new EventLoopShare();
  const [situations, pools]: [Groups, Groups] = [new Map(), new Map()];
  for (const { conversation, score, choices } of turns) {
    if (share.isSpent) await share.giveWay();
    for (const choice of choices.filter(isByChance)) {
      const chances = { changed: choice.chance, unchanged: 1 - choice.chance };
      const side = choice.made ? "changed" : "unchanged";
      groupOf(situations, choice).trials.push({ conversation, score, chances, side });
    }
  }

  const rules: RankerRule[] = [];
  for (const situation of situations.values()) {
    if (share.isSpent) await share.giveWay();
    const { rule, isShown, leansAgainst } = findingOn(situation);
    const pool = groupOf(pools, { ...rule, beside: ANY_LESSON });
    if (leansAgainst) pool.spared.push(rule.beside);
    if (isShown) rules.push(rule);
    else for (const trial of situation.trials) pool.trials.push(trial);
  }
  for (const pool of pools.values()) {
    if (share.isSpent) await share.giveWay();
    if (pool.trials.length === 0 || pool.spared.length > MAX_EXCEPTIONS) continue;
    const { rule, isShown } = findingOn(pool);
    if (isShown) rules.push({ ...rule, except_beside: pool.spared });
  }
  return rules
    .filter(({ gain }) => gain.low > 0)
    .sort((a, b) => b.gain.low - a.gain.low)
    .slice(0, MAX_RULES);
}

/** Trains on all but the newest `holdBack` of the turns. The ranker is stored, and nothing recalls with it yet. */
export async function train(stores: OwnStores, agent: string, holdBack: number): Promise<Training> {
  const [{ settings }, logged] = await Promise.all([stores.memorySettings.scope(agent), stores.choices.turns(agent)]);
  const times = Float64Array.from(logged, ({ at }) => at).sort();
  const until = times[times.length - Math.floor(times.length * holdBack) - 1] ?? 0;
  const turns = logged.filter(({ at }) => at <= until);
  const content = { agent, turns: turns.length, until: isoOf(until), rules: await rulesFrom(turns) };
  const id = `rnk_${hashOf(content).slice(0, 16)}`;
  return {
    ranker: content.rules.length > 0 ? await stores.rankers.add({ id, ...content }) : null,
    turns: turns.length,
    by_chance: turns.filter(({ choices }) => choices.some(isUnusual)).length,
    held_back: logged.length - turns.length,
    explore_rate: settings.explore_rate,
  };
}
