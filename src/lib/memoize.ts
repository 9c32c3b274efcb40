/** `compute`, run once for each text. On reaching `limit` texts it forgets them all. */
export function memoize<T>(compute: (text: string) => T, limit = Number.POSITIVE_INFINITY): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    let value = known.get(text);
    if (value === undefined) {
      if (known.size >= limit) known.clear();
      value = compute(text);
      known.set(text, value);
    }
    return value;
  };
}
