import { bradleyTerry } from "../../../lib/bradley-terry.ts";
import type { Estimate } from "../../../lib/statistics.ts";
import type { Cheaper } from "../gates/goal.ts";
import type { Player, Result } from "./results.ts";
import { rulesForBetter, rulesForCheaper, whyUnfit } from "./rules.ts";

const SAMPLES_IN_ROUND = 10;

export interface Rounds<Entrant extends Player, Sample> {
  /** It runs in every round, since all are rated against it. */
  baseline: Entrant;
  candidates: Entrant[];
  samples: Sample[];
  cheaper?: Cheaper;
  /** Each player's result on each sample, or null to end here. */
  play(players: [Entrant, ...Entrant[]], samples: Sample[]): Promise<Result[][] | null>;
}

/** Plays until one candidate is left and sure, or the samples run out. It fills the players in, and gives the winner. */
export async function playRounds<Entrant extends Player, Sample>({
  baseline,
  candidates,
  samples,
  cheaper,
  play,
}: Rounds<Entrant, Sample>): Promise<Entrant | undefined> {
  const rules = cheaper ? rulesForCheaper(baseline, cheaper) : rulesForBetter(baseline);
  let field = candidates;
  function drop(why: (player: Player) => string | undefined): void {
    for (const player of field) player.dropped = why(player) ?? null;
    field = field.filter(({ dropped }) => !dropped);
  }
  for (let start = 0; start < samples.length; start += SAMPLES_IN_ROUND) {
    const results = await play([baseline, ...field], samples.slice(start, start + SAMPLES_IN_ROUND));
    if (!results) break;
    for (const [index, player] of [baseline, ...field].entries()) player.results.push(...(results[index] ?? []));
    // First, so that nobody is dropped for being behind one that cannot win.
    drop((player) => whyUnfit(player, baseline));
    drop((player) => rules.whyDropped(player, field));
    if (field.length <= 1 && field.every(rules.isSure)) break;
  }
  drop(rules.whyNotWinner);
  return field.toSorted(rules.order)[0];
}

/** In Elo points above the first player, who has run every sample. */
export function ratingsOf(players: Player[]): (Estimate | null)[] {
  const scores = players[0]?.results.map((_, sample) => players.map(({ results }) => results[sample]?.score ?? null));
  return bradleyTerry(players.length, scores ?? []);
}
