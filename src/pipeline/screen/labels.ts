// The attributes that are known to hold no content. Everything else is treated as content, since any library or
// application can invent a key.
import { CONVERSATION_KEYS, USER_KEYS } from "../../analysis/identity.ts";

const IDS = new Set([...USER_KEYS, ...CONVERSATION_KEYS]);

const LABELS = [
  /spanwheel\.(agent|recorder|outcome(\.evidence)?|kind|(run|task)\.id|channel|attempts|prompt\.hash|release\.digest)/,
  /spanwheel\.(entry_path|tools|tool\.wrapper_call_id|dropped_spans|truncated|log\.record|memory\.(recall_id|holdout))/,

  /(service|deployment|telemetry|host|os|cloud|faas)\.[\w.]+/,
  /k8s\.\w+\.(name|uid)|container\.(id|name|image\.name)|process\.(pid|exit\.code|executable\.name|runtime\.\w+)/,
  /error\.type|exception\.type|server\.(address|port)|url\.scheme/,
  /http\.(route|(request\.)?method|(response\.)?status_code)|rpc\.(system|service|method|grpc\.status_code)/,
  /db\.(system(\.name)?|operation(\.name)?)/,

  /gen_ai\.(system|(operation|provider|agent|tool|workflow)\.name|(agent|response|tool\.call)\.id)/,
  /gen_ai\.(usage\.[\w.]+|response\.(model|finish_reasons)|tool\.(type|status)|event\.(start|end)_time|workflow\.nodes)/,
  /gen_ai\.evaluation\.(name|score\.(value|label))|event\.name/,
  /gen_ai\.request\.(model|temperature|top_[kp]|max_tokens|seed|stream)|(gen_ai\.completion\.\d+\.)?finish_reason/,

  /ai\.(operationId|model\.(id|provider)|telemetry\.functionId|toolCall\.(id|name)|usage\.[\w.]+)/,
  /ai\.response\.(id|model|finishReason)/,
  /(ai\.telemetry\.metadata|ai\.settings\.context|traceloop\.association\.properties|mastra\.metadata)\.run(Id|_id)/,
  /openinference\.span\.kind|llm\.(model_name|provider|system|finish_reason|request\.type|token_count\.[\w.]+)/,
  /agent[._]name|tool\.(name|id|status)|tool_call\.id/,
  /traceloop\.(span\.kind|(entity|workflow)\.name)|mastra\.span\.type/,
  /mlflow\.(spanType|traceRequestId|llm\.(model|provider))|langfuse\.observation\.type|spring\.ai\.kind/,
  /(request|prompt|agent)_id|provider_name|query_source(_safe)?|role|(sub)?agent[._]type|qwen-code\.prompt_id/,
  /litellm\.call_id|mcp\.method\.name|lk\.(speech_id|parent_generation_id)/,
  /openclaw\.(agent|api|channel|model|outcome|plugin|provider|toolName|trigger|errorCategory|failureKind|tokens\.\w+)/,
  /openclaw\.(exec\.(exit_code|exit_signal|timed_out)|model_call\.(observation_unit|prompt\.input_messages_count))/,
];

const LABEL = new RegExp(`^(?:${LABELS.map(({ source }) => source).join("|")})$`);

export const isLabel = (key: string): boolean => IDS.has(key) || LABEL.test(key);
