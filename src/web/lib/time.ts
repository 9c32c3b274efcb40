import { DAY, HOUR } from "../../lib/time.ts";

const dayAndMinute = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
const minute = new Intl.DateTimeFormat(undefined, dayAndMinute);
const second = new Intl.DateTimeFormat(undefined, { ...dayAndMinute, second: "2-digit" });
const withYear = new Intl.DateTimeFormat(undefined, { ...dayAndMinute, year: "numeric" });

export const formatMinute = (time: string | number): string => minute.format(new Date(time));

export function formatTime(time: string): string {
  const date = new Date(time);
  return (date.getFullYear() === new Date().getFullYear() ? second : withYear).format(date);
}

export const RANGES = {
  "1h": { label: "Last hour", span: HOUR },
  "24h": { label: "Last 24 hours", span: DAY },
  "7d": { label: "Last 7 days", span: 7 * DAY },
  "30d": { label: "Last 30 days", span: 30 * DAY },
  "90d": { label: "Last 90 days", span: 90 * DAY },
  all: { label: "All time", span: null },
} as const;
export type RangeName = keyof typeof RANGES;

export interface TimeParams {
  range?: string;
  from?: string;
  to?: string;
}

export const rangeName = ({ range }: TimeParams, usual: RangeName): RangeName =>
  range !== undefined && Object.hasOwn(RANGES, range) ? (range as RangeName) : usual;

/** A named range starts on the hour, so that a count and the list that it leads to a moment later agree. */
export function boundsOf(params: TimeParams, usual: RangeName): { from?: string; to?: string } {
  if (params.from || params.to) return { from: params.from, to: params.to };
  const { span } = RANGES[rangeName(params, usual)];
  return span === null ? {} : { from: new Date(Math.floor((Date.now() - span) / HOUR) * HOUR).toISOString() };
}

/** The parameters that give another page, whose usual range may differ, the same times. */
export const carriedRange = (params: TimeParams, usual: RangeName): Record<string, string | undefined> =>
  params.from || params.to ? boundsOf(params, usual) : { range: rangeName(params, usual) };
