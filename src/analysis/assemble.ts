import type { RuleDefinition } from "../api/rules.ts";
import type { Trajectory } from "../api/turns.ts";
import { firstOf } from "../lib/first-of.ts";
import { asArray, asInteger, asObject, asText } from "../lib/json.ts";
import { memoize } from "../lib/memoize.ts";
import { isoOf } from "../lib/time.ts";
import { GEN_AI, OTEL, SPANWHEEL, TURN_KINDS } from "../model/attributes.ts";
import { unknown } from "../model/outcome.ts";
import { stablePromptHash } from "../model/prompt-hash.ts";
import { digestInPrompt } from "../model/release.ts";
import { trajectoryId } from "../model/turn-id.ts";
import { millisecondsBetween, millisecondsOf } from "../otlp/span.ts";
import { TurnCalls } from "./calls.ts";
import { withoutMemoryBlocks } from "./content/memory-blocks.ts";
import { systemText } from "./content/messages.ts";
import type { Turn } from "./find-turns.ts";
import { label } from "./identity.ts";
import { ownAttributes } from "./own-attributes.ts";
import { hasRole, type Node } from "./steps.ts";
import type { Identity } from "./turn-identity.ts";
import { turnUsage } from "./usage.ts";

const MAX_REMEMBERED_PROMPTS = 16;
/** An agent sends the same long prompt with every turn. */
const promptHashOf = memoize(stablePromptHash, MAX_REMEMBERED_PROMPTS);

const labelOn = (nodes: Node[], key: string): string | undefined =>
  firstOf(nodes, ({ span }) => label(span.attributes.get(key) ?? span.resource.attributes.get(key)));

function toolNames(top: Node, definitions: unknown[] | undefined): string[] | undefined {
  const stated = top.span.attributes.get(SPANWHEEL.tools);
  const nameOf = (definition: unknown): unknown =>
    (asObject(asObject(definition)?.function) ?? asObject(definition))?.name;
  return (stated === undefined ? definitions?.map(nameOf) : asArray(stated))?.flatMap((name) => asText(name) ?? []);
}

/** `owner` is the agent that the sender's key is bound to, which outranks any name in the spans. */
export function assemble(
  turn: Turn,
  rules: readonly RuleDefinition[],
  owner: string | null,
  identity: Identity,
): Trajectory {
  const { tops, nodes, hasRoot } = turn;
  const [first] = tops;
  const last = tops.at(-1) ?? first;
  const calls = new TurnCalls(turn);
  const models = calls.ownModels().length > 0 ? calls.ownModels() : calls.delegatedModels(last);
  const run = calls.run(first, last, models);
  const { outcome, evidence } = hasRoot ? run : unknown("cut_off");

  const agents = tops.filter(hasRole("agent"));
  const speakers = [...agents.toReversed(), ...models.toReversed()].map(({ step }) => step);
  const namedAgent = labelOn(tops, GEN_AI.agentName);
  const harnessAgent = firstOf(agents, ({ step }) => label(step.name)) ?? namedAgent;
  const agent = owner ?? labelOn(tops, SPANWHEEL.agent) ?? namedAgent ?? labelOn(tops, OTEL.serviceName) ?? "unknown";
  const statedKind = identity.rollout ? "rollout" : (labelOn(tops, SPANWHEEL.kind) ?? agents[0]?.step.kind);
  const toolDefinitions = firstOf(speakers, (step) => step.toolDefinitions?.());
  const systemPrompt =
    firstOf(speakers, (step) => step.systemPrompt?.()) ?? systemText(models[0]?.step.inputMessages());
  const ownPrompt = withoutMemoryBlocks(systemPrompt);
  // Where content was dropped at ingest, the span that held the prompt states its hash and its release.
  const promptHolders = models
    .flatMap((model) => [model, ...(model.duplicates ?? [])])
    .filter((node) => labelOn([node], SPANWHEEL.promptHash));
  const { startNs } = first.span;
  const endNs = tops.reduce((time, { span, endNs = span.endNs }) => (endNs > time ? endNs : time), 0n);

  return {
    id: trajectoryId(first.span.traceId, turn.spanId),
    trace_id: first.span.traceId,
    agent,
    harness_agent: harnessAgent ?? null,
    conversation_id: identity.conversation,
    run_id: labelOn(tops, SPANWHEEL.runId) ?? identity.rollout?.runId ?? null,
    task_id: labelOn(tops, SPANWHEEL.taskId) ?? null,
    user_id: identity.user,
    channel: labelOn(tops, SPANWHEEL.channel) ?? label(agents[0]?.step.channel) ?? null,
    dialect: firstOf(nodes, (node) => node.step && node.dialect) ?? "genai",
    environment: labelOn(tops, OTEL.environment) ?? null,
    kind: TURN_KINDS.find((kind) => kind === statedKind) ?? "user",
    complete: hasRoot && !nodes.some(({ span }) => asInteger(span.attributes.get(SPANWHEEL.droppedSpans))),
    truncated: nodes.some(
      ({ span, step }) => span.hasDropped || step?.truncated || span.attributes.get(SPANWHEEL.truncated) === true,
    ),
    outcome,
    evidence,
    error: hasRoot ? (run.error ?? null) : null,
    attempts: Math.max(
      1,
      agents.filter(({ step }) => !step.isSequel).length,
      asInteger(last.span.attributes.get(SPANWHEEL.attempts)) ?? 1,
    ),
    started_at: isoOf(millisecondsOf(startNs)),
    duration_ms: millisecondsBetween(startNs, endNs),
    input: run.input ?? null,
    output: hasRoot ? (run.output ?? null) : null,
    usage: turnUsage(turn),
    cost_usd: null,
    provider: label(firstOf(speakers, (step) => step.provider)) ?? null,
    model: label(firstOf(speakers, (step) => step.model)) ?? null,
    prompt_hash:
      labelOn([last, ...promptHolders], SPANWHEEL.promptHash) ?? (ownPrompt ? promptHashOf(ownPrompt) : null),
    entry_path: labelOn([last], SPANWHEEL.entryPath) ?? null,
    release_digest:
      labelOn([last, ...promptHolders.slice(-1)], SPANWHEEL.releaseDigest) ??
      digestInPrompt(systemPrompt ?? "") ??
      null,
    release_id: null,
    attributes: ownAttributes(first.span),
    reward: null,
    system_prompt: ownPrompt ?? null,
    tools: toolNames(last, toolDefinitions) ?? null,
    tool_definitions: toolDefinitions ?? null,
    model_calls: calls.modelCalls(),
    tool_calls: calls.toolCalls(agent, rules),
    sub_agents: calls.subAgents(),
  };
}
