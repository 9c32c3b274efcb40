const MAX_PAGE = 1000;

/** A list's last page, with the items of all its pages, up to `most`. */
export async function allItems<Page extends { items: unknown[]; next_cursor: string | null }>(
  read: (page: { limit: number; cursor: string | null }) => Promise<Page>,
  most = Infinity,
): Promise<Page> {
  const items: unknown[] = [];
  for (let cursor: string | null = null; ; ) {
    const page = await read({ limit: Math.min(MAX_PAGE, most - items.length), cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
    if (cursor === null || items.length >= most) return { ...page, items };
  }
}
