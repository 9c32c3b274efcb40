/** Cuts text to at most `limit` UTF-16 units, ending in an ellipsis, without splitting a surrogate pair. */
export function truncate(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Text that any database column takes. PostgreSQL refuses NUL, so it becomes its visible symbol. */
export const storable = (text: string): string => text.toWellFormed().replaceAll("\0", "␀");

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Text as it is, and structure as JSON. */
export const asDisplayText = (value: unknown, indent?: number): string =>
  typeof value === "string" ? value : JSON.stringify(value, null, indent);

export function hasWords(text: string, words: string): boolean {
  const lowered = text.toLowerCase();
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lowered.includes(word));
}
