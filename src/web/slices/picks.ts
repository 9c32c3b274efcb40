import { useUrlState } from "../lib/url.ts";

type Key = string | null;

const SIDES = ["a", "b"] as const;

/** The changes to an address that choose no group. */
export const NO_PICKS = { a: null, b: null, none: null };

export interface Picks {
  keys: Key[];
  /** A third group takes the place of the second. */
  toggle(key: Key): void;
}

/** The groups chosen for a comparison, in the URL as `a` and `b`. `none` names the side whose key is null. */
export function usePicks(): Picks {
  const { params, set } = useUrlState();
  const keys = SIDES.flatMap((side): Key[] => (params.none === side ? [null] : params[side] ? [params[side]] : []));
  function toggle(key: Key): void {
    const next = keys.includes(key) ? keys.filter((other) => other !== key) : [...keys.slice(0, 1), key];
    set({ a: next[0], b: next[1], none: SIDES[next.indexOf(null)], cursor: params.cursor }, { replace: true });
  }
  return { keys, toggle };
}
