/** OpenClaw puts the id of its own client program where a sender would stand. */
export const CLIENT_ID = /^(gateway-client|webchat(-ui)?|cli|node-host|test|fingerprint|openclaw-[a-z-]+)$/;

/** The user of an install that declares it has only one. Without a colon, it is no channel's sender. */
export const SINGLE_USER = "owner";

/** A user is a channel plus a sender, since two channels can give one id to different people. */
export function userIdOf(channel: string | undefined, sender: string | undefined): string | undefined {
  if (!channel || !sender || CLIENT_ID.test(sender)) return undefined;
  return `${encodeURIComponent(channel.toWellFormed().toLowerCase())}:${sender}`;
}

/** The id that filters, erasure and memory know a turn's user by. Some senders' ids hold their channel already. */
export function personOf(channel: string | null, user: string): string {
  const person = userIdOf(channel ?? undefined, user) ?? user;
  return user.startsWith(person.slice(0, -user.length)) ? user : person;
}

export const senderOf = (person: string): string => person.slice(person.indexOf(":") + 1);

/** Whose memories a turn may store and recall, if anyone's. */
export function memoryUserOf(turn: {
  channel?: string;
  sender?: string;
  isGroup: boolean;
  isSingleUser: boolean;
}): string | undefined {
  if (turn.isSingleUser) return SINGLE_USER;
  return turn.isGroup ? undefined : userIdOf(turn.channel, turn.sender);
}
