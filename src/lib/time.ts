const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

let [knownMinute, knownPrefix] = [Number.NaN, ""];

/** As `toISOString`, which is slow enough to show in ingest. Times come in runs, so the latest minute's text is kept. */
export function isoOf(milliseconds: number): string {
  const whole = Math.trunc(milliseconds);
  const minute = Math.floor(whole / MINUTE) * MINUTE;
  if (minute !== knownMinute) [knownMinute, knownPrefix] = [minute, new Date(minute).toISOString().slice(0, -7)];
  const digits = String(100_000 + whole - minute);
  return `${knownPrefix}${digits.slice(1, 3)}.${digits.slice(3)}Z`;
}
