import type { Generated } from "kysely";

/** No row holds a user's words. An item goes with its trace and a label with its feedback, so erasure reaches both. */
export interface ReviewTables {
  review_queues: {
    key: Generated<number>;
    id: string;
    name: string;
    agent: string | null;
    created_by: string;
    created_at: number;
  };
  review_items: { key: Generated<number>; queue_id: string; trace_key: number; turn_id: string; agent: string };
  /** What a reviewer has labelled or skipped, in that order. */
  review_visits: { key: Generated<number>; item_key: number; reviewer: string; skipped: number };
  /** Marks feedback as a signed-in person's label, which no field that a key can send could do. */
  review_labels: {
    key: Generated<number>;
    turn_id: string;
    feedback_id: string;
    agent: string;
    reviewer: string;
    verdict: "good" | "bad";
  };
}
