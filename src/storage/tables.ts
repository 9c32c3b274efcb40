import type { Generated } from "kysely";
import type { Role } from "../model/caller.ts";
import type { MemoryTables } from "./memory-tables.ts";
import type { ReviewTables } from "./review-tables.ts";
import type { TrainingTables } from "./training-tables.ts";

/** Times are milliseconds since 1970 and flags are 0 or 1, so that every engine returns the same values. */
export interface Tables extends MemoryTables, ReviewTables, TrainingTables {
  state: { name: string; value: number };
  traces: {
    key: Generated<number>;
    trace_id: string;
    received_at: number;
    /** Counts arrivals. */
    revision: number;
    derived_revision: number;
    /** The generation of rules behind the trace's turns; 0 while spans have come since. */
    generation: number;
    /** Bytes before compression: with each piece once, with every repeat, and the former at `derived_revision`. */
    size: number;
    sent_size: number;
    derived_size: number;
    /** Set while new spans wait: the process that took the last of them, and when to derive them at the latest. */
    receiver: number | null;
    due_at: number | null;
    /** Set while search lacks some of the trace's text: when to read the whole trace again. */
    redo_at: number | null;
    /** Set while a long turn runs, which new spans may extend for as long as this generation lasts. */
    open_generation: number | null;
    /** Ids of the spans that it began with, 8 bytes each. With `later_spans`, those that usage has counted. */
    first_spans: Uint8Array | null;
  };
  later_spans: { trace_key: number; span_id: string };
  /** A day, in UTC, is the sum of its shards. Nothing is ever taken from it. */
  daily_usage: {
    day: string;
    shard: number;
    spans: number;
    bytes: number;
    rollouts: number;
    model_tokens: number;
    refused_exports: number;
  };
  counted_rollouts: { id: string; at: number };
  /** The spans that an open trace's turns count, so that one which comes again is noticed. */
  open_spans: { trace_key: number; span_id: string };
  /** `parts` counts the chunks that the block still holds. */
  span_blocks: { key: Generated<number>; parts: number; format: number; body: Uint8Array };
  span_chunks: {
    trace_key: number;
    digest: Uint8Array;
    /** The trace's, once this had come. */
    revision: number;
    owner: string | null;
    block_key: number;
    /** In the inflated block, as is the size. */
    start: number;
    size: number;
    /** The pieces that its references count, packed, and their size with every repeat. */
    piece_keys: Uint8Array | null;
    piece_bytes: number;
  };
  /** `body` is compressed. */
  pieces: { key: Generated<number>; hash: Uint8Array; body: Uint8Array };
  piece_uses: { trace_key: number; piece_key: number; size: number };
  turns: {
    key: Generated<number>;
    trace_key: number;
    id: string;
    started_at: number;
    agent: string;
    kind: string;
    outcome: string;
    environment: string | null;
    conversation_id: string | null;
    run_id: string | null;
    user_id: string | null;
    release_id: string | null;
    duration_ms: number;
    input_tokens: number;
    output_tokens: number;
    tool_calls: number;
    failed_calls: number;
    cost_usd: number | null;
    reward: number | null;
    model: string | null;
    prompt_hash: string | null;
    /** A JSON object or null, as are the attributes. */
    findings: string | null;
    attributes: string | null;
  };
  /** The rest of a turn's summary, as JSON. It stands apart so that a breakdown reads a fifth of the bytes. */
  turn_details: { turn_key: number; detail: string };
  /** Of turns in a conversation. Calls that fail alike in one conversation have the same digest. */
  failed_calls: { turn_key: number; digest: string; started_at: number };
  turn_aliases: { trace_key: number; name: string; turn_id: string; is_guess: number };
  /** The events that have become feedback. A row outlasts its feedback. */
  evaluations: { feedback_id: string; trace_key: number };
  trace_sections: {
    service: string;
    first_start: number;
    trace_key: number;
    position: number;
    agent: string | null;
    last_start: number;
    longest_ms: number;
    has_error: number;
    /** JSON, as are the callers. */
    operations: string;
    callers: string | null;
  };
  counters: {
    metric: string;
    grain: number;
    period: number;
    agent: string;
    rollout: number;
    name: string;
    label: string;
    count: number;
    total: number;
  };
  rules: { key: Generated<number>; id: string; definition: string; created_at: number };
  content_policies: { agent: string; settings: string };
  mentions: { trace_key: number; type: "user" | "conversation"; id: string; channel: string | null; agent: string };
  tombstones: { digest: string; erased_at: number };
  operators: {
    name: string;
    password_hash: string | null;
    created_at: number;
    /** The issuer and subject of one who comes by single sign-on. */
    identity: string | null;
    /** The project whose admin chose the password, and may still know it. */
    confined_to: string | null;
  };
  operator_roles: { operator: string; project: string; role: Role };
  setup_links: { hash: string; expires_at: number };
  sessions: { hash: string; operator: string; csrf_hash: string; expires_at: number };
  sign_in_attempts: { subject: string; at: number };
  audit: {
    key: Generated<number>;
    at: number;
    actor: string;
    action: string;
    agent: string | null;
    subject: string | null;
    details: string;
  };
  releases: {
    key: Generated<number>;
    id: string;
    agent: string;
    /** All that never changes, as JSON. */
    proposal: string;
    state: string;
    decision: string | null;
    replaced_id: string | null;
  };
  verdicts: { key: Generated<number>; digest: string; finding: string };
  activations: {
    agent: string;
    generation: number;
    at: number;
    release_id: string | null;
    /** What a turn shows when it ran this release, as JSON. */
    marks: string | null;
  };
  release_fetches: { agent: string; at: number };
  rollouts: {
    key: Generated<number>;
    id: string;
    agent: string;
    campaign_id: string;
    cell_key: string;
    /** The order, as JSON. */
    request: string;
    lease_ms: number | null;
    renewable_until: number | null;
    report: string | null;
    reason: string | null;
  };
  rollout_aspects: { campaign_id: string; aspect: string; value: string };
  rollout_workers: { agent: string; at: number };
  settings: { name: string; value: string };
  jobs: {
    key: Generated<number>;
    kind: string;
    id: string;
    queued_at: number;
    attempts: number;
    due_at: number | null;
    holder: string | null;
  };
  alerts: { id: string; alert: string };
  feedback: {
    key: Generated<number>;
    id: string;
    agent: string | null;
    target_type: string;
    target: string;
    source: string;
    given_at: number;
    user_id: string | null;
    /** The stored turn that it is about. */
    turn_id: string | null;
    /** The rest, as JSON. */
    detail: string;
  };
  /** A mined task's origin has columns of its own, so that it can be erased with its turn or user. */
  tasks: {
    agent: string;
    id: string;
    trajectory_id: string | null;
    conversation_id: string | null;
    user_id: string | null;
    detail: string;
  };
  removed_tasks: { agent: string; identity: string };
  cycles: {
    key: Generated<number>;
    id: string;
    agent: string;
    started_by: string;
    started_at: number;
    evidence: string;
    ended_at: number | null;
    progress: string | null;
    ending: string | null;
  };
  loop_storage: { kind: string; owner: string; name: string; value: string };
  rollout_scores: { agent: string; trajectory_id: string; score: number };
  api_keys: {
    id: string;
    hash: string;
    name: string | null;
    scopes: string;
    created_by: string | null;
    agent: string | null;
    created_at: number;
    revoked_at: number | null;
    project: string;
  };
  projects: { id: string; name: string | null; created_at: number; wake_at: number };
}
