export interface PrivacyTables {
  content_policies: { agent: string; settings: string };
  mentions: { trace_key: number; type: "user" | "conversation"; id: string; channel: string | null; agent: string };
  tombstones: { digest: string; erased_at: number };
}
