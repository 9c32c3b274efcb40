/** Gives the items of a list that is never reordered their places, which React takes as keys. */
export const keyed = <Item extends object>(items: Item[]): (Item & { key: number })[] =>
  items.map((item, key) => ({ ...item, key }));
