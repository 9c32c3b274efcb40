// Whose data a span is, and of which conversation, under the names that conventions and backends give those ids.

import { firstOf } from "../lib/first-of.ts";
import { asText } from "../lib/json.ts";
import { storable, truncate } from "../lib/text.ts";
import { GEN_AI, OTEL } from "../model/attributes.ts";
import type { Attributes, Span } from "../otlp/span.ts";

const MAX_LABEL_LENGTH = 256;

/** Libraries without a convention for these pass on the application's own metadata, under a prefix. */
const METADATA_PREFIXES = [
  "ai.telemetry.metadata",
  "ai.settings.context",
  "traceloop.association.properties",
  "lmnr.association.properties",
  "langsmith.metadata",
  "mastra.metadata",
];
const metadataKeys = (...subjects: string[]): string[] =>
  METADATA_PREFIXES.flatMap((prefix) =>
    subjects.flatMap((subject) => [`${prefix}.${subject}Id`, `${prefix}.${subject}_id`]),
  );

/** The surest first. */
export const USER_KEYS = [
  OTEL.userId,
  "enduser.id",
  "langfuse.user.id",
  "gen_ai.user.id",
  "mlflow.trace.user",
  "metadata.user_api_key_end_user_id",
  "llm.user",
  ...metadataKeys("user"),
  "enduser.pseudo.id",
];
export const CONVERSATION_KEYS = [
  GEN_AI.conversationId,
  OTEL.sessionId,
  "langfuse.session.id",
  "gen_ai.session.id",
  "mlflow.trace.session",
  "spring.ai.chat.client.conversation.id",
  "gcp.vertex.agent.session_id",
  "conversation.id",
  ...metadataKeys("conversation", "session", "thread", "chat"),
];

/** Names and ids are indexed, so they are bounded, and the same on a trajectory as in the store. */
export function label(value: unknown): string | undefined {
  const text = typeof value === "number" ? String(value) : asText(value);
  return text && storable(truncate(text, MAX_LABEL_LENGTH));
}

const idIn = (attributes: Attributes, keys: string[]): string | undefined =>
  firstOf(keys, (key) => label(attributes.get(key)));

function idOn({ attributes, resource, scope }: Span, keys: string[]): string | undefined {
  const id = idIn(attributes, keys) ?? idIn(resource.attributes, keys);
  // MLflow writes every value as JSON.
  const isJson = attributes.has("mlflow.traceRequestId") || scope.name.startsWith("mlflow.");
  return isJson ? id?.replace(/^"(.+)"$/s, "$1") : id;
}

/** OpenCode names a user "unknown" where it knows none. */
export const userOn = (span: Span): string | undefined => idOn(span, USER_KEYS)?.replace(/^unknown$/, "") || undefined;
export const conversationOn = (span: Span): string | undefined => idOn(span, CONVERSATION_KEYS);
