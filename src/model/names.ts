export const AGENT_NAME_RULE = "1 to 256 characters, without control characters or spaces at either end";

/** As long as the names that turns take from their spans. */
export const isAgentName = (name: string): boolean =>
  name.length >= 1 && name.length <= 256 && name === name.trim() && !/\p{Cc}/u.test(name);

/** A name in a route's path. URLs drop `.` and `..` however they are escaped, so those take a space after them. */
export const pathSegment = (name: string): string => encodeURIComponent(name).replace(/^\.\.?$/, "$&%20");

export const nameInPath = (segment: unknown): unknown =>
  segment === ". " || segment === ".. " ? segment.trim() : segment;
