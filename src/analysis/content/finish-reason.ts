/** Inside a JSON string a quote is escaped, so this finds fields and never what a message says. */
const STATED =
  /[{,]\s*"(?:finish_?reason|stop_?reason|incomplete_details"\s*:\s*\{\s*"reason)"\s*:\s*"([\w.-]{1,40})"/gi;

/** The last finish reason in a provider's response or a list of messages, found without parsing it. */
export function finishReasonIn(response: unknown): string | undefined {
  if (response === undefined) return undefined;
  const text = typeof response === "string" ? response : JSON.stringify(response);
  return [...text.matchAll(STATED)].at(-1)?.[1];
}
