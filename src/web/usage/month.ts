import { DAY } from "../../lib/time.ts";
import { dayOf } from "../../model/usage.ts";

/** A calendar month in UTC. */
export interface Month {
  /** Such as 2027-01. */
  id: string;
  name: string;
  days: string[];
  range: { from: string; to: string };
}

/** The month with this id, or else the present one, moved by `shift` months. */
export function monthOf(id: string | undefined, shift = 0): Month {
  const within = /^2\d{3}-(0[1-9]|1[0-2])$/.test(id ?? "") ? new Date(`${id}-01`) : new Date();
  const startOf = (months: number): number => Date.UTC(within.getUTCFullYear(), within.getUTCMonth() + months);
  const [start, end] = [startOf(shift), startOf(shift + 1)];
  return {
    id: dayOf(start).slice(0, 7),
    name: new Date(start).toLocaleString(undefined, { month: "long", year: "numeric", timeZone: "UTC" }),
    days: Array.from({ length: (end - start) / DAY }, (_, at) => dayOf(start + at * DAY)),
    range: { from: dayOf(start), to: dayOf(end - DAY) },
  };
}
