export interface Rate {
  count: number;
  of: number;
}

export const percent = ({ count, of }: Rate): string => `${Math.round((count / of) * 100)}%`;

/** Whether a rate has risen by at least `rise`, and by at least that many standard errors of the difference. */
export function hasRisen(before: Rate, after: Rate, least: { rise: number; standardErrors: number }): boolean {
  const pooled = (before.count + after.count) / (before.of + after.of);
  const standardError = Math.sqrt(pooled * (1 - pooled) * (1 / before.of + 1 / after.of));
  return (
    after.count / after.of - before.count / before.of >= Math.max(least.rise, least.standardErrors * standardError)
  );
}
