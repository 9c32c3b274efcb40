// Seeded simulations of a tournament's rounds, on independent pass-or-fail tasks.
import { type Player, playRounds, ratingsOf } from "../../src/features/loop/index.ts";
import { seededRandom, shuffled } from "../../src/lib/random.ts";

const BASELINE = 0.55;
/** A task moves every player's chance of passing it by up to this much, either way. */
const DIFFICULTY = 0.3;

/** Each candidate's true gain over the baseline. The best leads the next by 15 points. */
export const FIELDS = {
  level: [0.15, 0, 0, 0, 0, 0, 0, 0],
  spread: [0.15, 0, 0, -0.05, -0.1, -0.15, -0.2, -0.25],
};

interface Figures {
  /** How often the best candidate won. */
  found: number;
  /** Runs, as a share of trying all on all. */
  runs: number;
  /** How often an interval held the true rating: of all candidates, and of winners. */
  coverage: number;
  winnersCoverage: number;
}

export async function simulateTournaments(gains: number[], tasks: number, tournaments: number): Promise<Figures> {
  const random = seededRandom(2027);
  const playerOf = (gain: number): Player & { gain: number } => ({ gain, results: [], dropped: null });
  let [found, runs, covered, winners, winnersCovered] = [0, 0, 0, 0, 0];
  for (let played = 0; played < tournaments; played++) {
    const [baseline, candidates] = [playerOf(0), shuffled(gains, random).map(playerOf)];
    const winner = await playRounds({
      baseline,
      candidates,
      samples: Array.from({ length: tasks }, () => BASELINE + DIFFICULTY * (2 * random() - 1)),
      async play(players, chances) {
        runs += players.length * chances.length;
        return players.map(({ gain }) => chances.map((chance) => ({ score: Number(random() < chance + gain) })));
      },
    });
    const [, ...ratings] = ratingsOf([baseline, ...candidates]);
    const held = candidates.filter(({ gain }, index) => {
      const [rating, truth] = [ratings[index], 400 * Math.log10((1 + gain) / (1 - gain))];
      return rating && rating.low <= truth && truth <= rating.high;
    });
    found += Number(winner?.gain === Math.max(...gains));
    covered += held.length;
    winners += Number(winner !== undefined);
    winnersCovered += Number(winner !== undefined && held.includes(winner));
  }
  return {
    found: found / tournaments,
    runs: runs / (tournaments * tasks * (gains.length + 1)),
    coverage: covered / (tournaments * gains.length),
    winnersCoverage: winnersCovered / winners,
  };
}
