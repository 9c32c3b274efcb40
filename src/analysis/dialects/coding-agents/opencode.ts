// OpenCode calls the AI SDK once for each step, inside a span of its own for the whole prompt.
import { asInteger, asObject } from "../../../lib/json.ts";
import { failed, ok, unknown } from "../../../model/outcome.ts";
import type { Span } from "../../../otlp/span.ts";
import { errorMessageOf } from "../../span-outcome.ts";
import type { Dialect, OtherSpan, Step, ToolStep } from "../../steps.ts";
import { readAgent } from "../genai.ts";
import { vercelAi } from "../vercel-ai.ts";

const REFUSED = /^The user (rejected permission|dismissed this question)/;
const FORBIDDEN = /^The user has specified a rule which prevents/;

/** Its tools throw when they fail, all but the shell, which returns its exit code. */
function toolOf(span: Span, step: ToolStep): ToolStep {
  const error = errorMessageOf(span, step) ?? "";
  if (REFUSED.test(error)) return { ...step, flagged: unknown("denied") };
  if (FORBIDDEN.test(error)) return { ...step, flagged: failed("blocked") };
  const metadata = asObject(asObject(step.result)?.metadata);
  if (step.name === "bash") return { ...step, exitCode: asInteger(metadata?.exit) };
  return { ...step, flagged: metadata && ok("result_shape") };
}

function read(span: Span): Step | OtherSpan | undefined {
  if (span.name === "SessionPrompt.prompt") return { ...readAgent(span), okMeansReturned: true };
  if (span.name === "SessionPrompt.ensureTitle") return { role: "other", holds: "helper" };
  if (span.attributes.get("ai.telemetry.functionId") !== "session.llm") return undefined;
  const step = vercelAi.read(span);
  if (step?.role === "agent") return { role: "other" };
  return step?.role === "tool" ? toolOf(span, step) : step;
}

export const openCode: Dialect = { name: "opencode", read };
