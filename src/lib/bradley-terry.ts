import { type Estimate, Z_95 } from "./statistics.ts";

/** Each player's score on one independent sample, from 0 to 1; null for a player that has none. */
export type Scores = (number | null)[];

/** `wins[i][j]` is how much i won against j. */
type Wins = number[][];

/** Elo's scale, on which 400 points are odds of ten to one. */
const POINTS = 400 / Math.LN10;
const MAX_STEPS = 200;
const SETTLED = 1e-6;
/** Wins and losses that are made up for the interval alone, so that it has width when all samples agree. */
const MADE_UP_SAMPLES = 2;

/** Two players split one win by the gap between their scores, so equal scores give each a half. */
const withSample = (wins: Wins, scores: Scores, weight: number): Wins =>
  wins.map((row, player) =>
    row.map((won, rival) => {
      const [own = null, other = null] = [scores[player], scores[rival]];
      return own === null || other === null ? won : won + (weight * (1 + own - other)) / 2;
    }),
  );

/** The likeliest strengths, as multiples of the first player's. Each step solves for one player's, given the rest. */
function strengthsFor(wins: Wins, start: number[]): number[] {
  const strengths = [...start];
  for (let step = 0, change = 1; step < MAX_STEPS && change > SETTLED; step++) {
    change = 0;
    strengths.forEach((own, player) => {
      let [gained, lost] = [0, 0];
      strengths.forEach((other, rival) => {
        if (rival === player) return;
        gained += ((wins[player]?.[rival] ?? 0) * other) / (own + other);
        lost += (wins[rival]?.[player] ?? 0) / (own + other);
      });
      strengths[player] = gained / lost;
      change = Math.max(change, Math.abs(gained / lost / own - 1));
    });
  }
  return strengths.map((strength) => strength / (strengths[0] ?? 1));
}

/**
 * Bradley-Terry ratings of two or more players, in Elo points above the first; null for one without a score. All
 * comparisons on one sample share its luck, so the 95% intervals come from a jackknife that leaves out whole samples.
 */
export function bradleyTerry(players: number, samples: Scores[]): (Estimate | null)[] {
  const even = Array<number>(players).fill(1);
  // One tie for each pair keeps the rating of a player that won everything finite.
  const ties = even.map(() => even.map(() => 0.5));
  const wins = samples.reduce((sum, scores) => withSample(sum, scores, 1), ties);
  const strengths = strengthsFor(wins, even);
  const leavingOneOut = samples.map((scores) => strengthsFor(withSample(wins, scores, -1), strengths));
  return strengths.map((strength, player) => {
    const n = samples.filter((scores) => typeof scores[player] === "number").length;
    if (n === 0) return null;
    const shifts = leavingOneOut.map((others) => Math.log((others[player] ?? 1) / strength) ** 2);
    // Between equals, one whole win moves the logarithm of a strength by 2 / n.
    const madeUp = player === 0 ? 0 : MADE_UP_SAMPLES * (2 / n) ** 2;
    const reach = Z_95 * Math.sqrt(shifts.reduce((sum, shift) => sum + shift, madeUp));
    const at = (offset: number): number => Math.round(10 * POINTS * (Math.log(strength) + offset)) / 10 || 0;
    return { mean: at(0), low: at(-reach), high: at(reach), n };
  });
}
