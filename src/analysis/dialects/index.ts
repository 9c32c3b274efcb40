import type { PlaceOf } from "../../otlp/logs.ts";
import type { Span } from "../../otlp/span.ts";
import { withDroppedContent } from "../dropped-content.ts";
import type { Dialect, OtherSpan, Step } from "../steps.ts";
import { claudeCode } from "./coding-agents/claude-code.ts";
import { codex } from "./coding-agents/codex.ts";
import { geminiCli } from "./coding-agents/gemini-cli.ts";
import { openCode } from "./coding-agents/opencode.ts";
import { qwenCode } from "./coding-agents/qwen-code.ts";
import { genai } from "./genai.ts";
import { googleAdk } from "./google-adk.ts";
import { langfuse } from "./langfuse.ts";
import { liteLlm } from "./litellm.ts";
import { liveKit } from "./livekit.ts";
import { logfire } from "./logfire.ts";
import { mastra } from "./mastra.ts";
import { mcp } from "./mcp.ts";
import { mlflow } from "./mlflow.ts";
import { diagnosticsOtel } from "./openclaw/spans.ts";
import { openInference } from "./openinference.ts";
import { openLlmetry } from "./openllmetry.ts";
import { pydanticAi } from "./pydantic-ai.ts";
import { semanticKernel } from "./semantic-kernel.ts";
import { springAi } from "./spring-ai.ts";
import { strands } from "./strands.ts";
import { vercelAi } from "./vercel-ai.ts";

/** The first to recognise a span reads it, so dialects that also set GenAI attributes come before `genai`. */
const DIALECTS = [
  diagnosticsOtel,
  claudeCode,
  codex,
  geminiCli,
  qwenCode,
  openCode,
  mastra,
  strands,
  pydanticAi,
  vercelAi,
  openInference,
  liteLlm,
  openLlmetry,
  googleAdk,
  liveKit,
  logfire,
  springAi,
  semanticKernel,
  mlflow,
  langfuse,
  mcp,
  genai,
];

/** Some libraries mark an embedding as a model call like any other. */
const isEmbedding = (meaning: Step | OtherSpan): boolean =>
  meaning.role === "model" && !meaning.outputTokens && /embed/i.test(meaning.model ?? "");

export function readSpan(span: Span): { dialect: Dialect; meaning: Step | OtherSpan } | undefined {
  for (const dialect of DIALECTS) {
    const meaning = dialect.read(span);
    if (meaning)
      return { dialect, meaning: isEmbedding(meaning) ? { role: "other" } : withDroppedContent(span, meaning) };
  }
  return undefined;
}

export const placeRecord: PlaceOf = (record) => {
  for (const { place } of DIALECTS) {
    const found = place?.(record);
    if (found !== undefined) return found ?? undefined;
  }
  return undefined;
};
