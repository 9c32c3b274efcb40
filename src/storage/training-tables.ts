import type { Generated } from "kysely";

export interface TrainingTables {
  /** An export or a training. `sources` counts its rows below, and `erased` those that have gone since. */
  ledger_entries: {
    key: Generated<number>;
    id: string;
    kind: "export" | "training";
    name: string;
    agent: string | null;
    created_by: string;
    created_at: number;
    sources: number;
    erased: number;
  };
  /** A row outlasts its turn, so all but its id and agent are hashes. */
  ledger_sources: {
    entry_id: string;
    id: string;
    agent: string;
    conversation: string | null;
    day: string | null;
    sender: string | null;
    request: string | null;
    /** With the history before it. */
    whole_request: string | null;
  };
  ledger_models: { weights_digest: string; entry_id: string; agent: string; name: string };
  trainings: {
    key: Generated<number>;
    id: string;
    agent: string;
    started_by: string;
    started_at: number;
    /** JSON, as are the progress and the ending. */
    options: string;
    progress: string | null;
    release_id: string | null;
    cycle_id: string | null;
    ended_at: number | null;
    ending: string | null;
  };
  /** A model call on its way to a trainer. It is deleted once its reply is read. */
  relayed_calls: {
    key: Generated<number>;
    id: string;
    training_id: string;
    request: string;
    holder: string | null;
    reply: string | null;
  };
}
