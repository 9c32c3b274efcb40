import type { Recall } from "../../api/memory.ts";
import { DAY } from "../../lib/time.ts";
import { seedOf } from "../../model/hash.ts";
import type { RecallStore } from "./store/recalls.ts";

type Drawn = Pick<Recall, "holdout" | "drawn_at">;

/**
 * A conversation stays on its side for a day from its draw. The draw is a hash, so that replicas which draw at once
 * agree. Without a conversation there is nothing to keep on one side, and so no holdout.
 */
export async function drawFor(
  recalls: RecallStore,
  { agent, conversation_id, at }: Pick<Recall, "agent" | "conversation_id" | "at">,
  rate: number,
): Promise<Drawn> {
  if (conversation_id === null || rate === 0) return { holdout: false, drawn_at: null };
  const now = Date.parse(at);
  const [last] = (await recalls.list({ agent, conversation_id }, { limit: 1 })).items;
  if (last?.drawn_at && now - Date.parse(last.drawn_at) < DAY)
    return { holdout: last.holdout, drawn_at: last.drawn_at };
  return { holdout: seedOf([agent, conversation_id, Math.floor(now / DAY)]) / 2 ** 31 < rate, drawn_at: at };
}
