import { type Declined, declined } from "../../../model/declined.ts";
import { memoryUserOf, userIdOf } from "../../../model/users.ts";

/** The key that the host gives one sender's direct messages: agent, channel, perhaps an account, and then the peer. */
const OWN_SESSION = /^agent:[^:]+:(?:(?!(?:group|channel|direct):)[^:]+:){1,2}direct:/;
const GROUP_SESSION = /:(group|channel):/;

interface Speaker {
  sessionKey?: string;
  channel?: string;
  sender?: string;
}

/**
 * Whose memories a turn may use, or why nobody's. A session that senders share counts as a group, even when each
 * writes directly: tool results and answers stay in its history, which goes into the next sender's request.
 */
export function userOf({ sessionKey = "", channel, sender }: Speaker, isSingleUser: boolean): string | Declined {
  const user = memoryUserOf({ channel, sender, isGroup: !OWN_SESSION.test(sessionKey), isSingleUser });
  if (user) return user;
  if (GROUP_SESSION.test(sessionKey)) return declined("group", "memories are kept in direct messages only");
  if (!userIdOf(channel, sender)) return declined("no_sender", "the sender is unknown, and singleUser is not set");
  return declined(
    "shared_session",
    "senders share this session; set session.dmScope to per-channel-peer, or singleUser",
  );
}
