// Whose spans these are, as far as the part of their trace that has arrived can tell.

import { type Delivery, type DerivedTurn, deriveTurns, statedAgent } from "../../analysis/derive.ts";
import { isHandler } from "../../analysis/find-turns.ts";
import { indexedName, serviceOf } from "../../analysis/outline.ts";
import { asText } from "../../lib/json.ts";
import { GEN_AI } from "../../model/attributes.ts";
import { type ContentPolicy, EVERY_AGENT, policyOf } from "../../model/content-policy.ts";
import type { Span } from "../../otlp/span.ts";

export interface Claim {
  /** The agent whose outcome rules apply. */
  agent: string;
  /** Those that hold if no more of the trace comes. */
  policies: ContentPolicy[];
  /** Those that more of the trace could bring in. */
  rivals: ContentPolicy[];
}

const nameOn = (span: Span): string | undefined => statedAgent(span) ?? asText(span.attributes.get(GEN_AI.agentName));

function lacksNoParent(spans: Span[], turns: DerivedTurn[]): boolean {
  const ids = new Set(spans.map(({ spanId }) => spanId));
  // An agent that serves a request is its own, whoever called. A service of tools works for its caller.
  const isAgentsOwn = turns.some(({ trajectory }) => trajectory.harness_agent !== null);
  return spans.every(
    (span) => span.parentSpanId === null || ids.has(span.parentSpanId) || (isAgentsOwn && isHandler(span)),
  );
}

/** The policies of the sub-agents above each span of a turn, by span id. */
function innerPolicies(turns: DerivedTurn[], policies: ContentPolicy[]): Map<string | null, ContentPolicy[]> {
  const inner = new Map<string | null, ContentPolicy[]>();
  for (const span of turns.flatMap(({ spans }) => spans)) {
    const [above, name] = [inner.get(span.parentSpanId) ?? [], nameOn(span)];
    const own = name && policies.find(({ agent }) => agent === indexedName(name));
    inner.set(span.spanId, own && !above.includes(own) ? [...above, own] : above);
  }
  return inner;
}

function claimsByTurn(deliveries: Delivery[], policies: ContentPolicy[]): (span: Span) => Claim {
  const turns = deriveTurns(deliveries, []);
  const turnOf = new Map(turns.flatMap(({ trajectory, spans }) => spans.map(({ spanId }) => [spanId, trajectory])));
  const inner = innerPolicies(turns, policies);
  const rooted = new Set(turns.flatMap(({ trajectory }) => (trajectory.complete ? trajectory.agent : [])));
  const [firstAgent] = rooted;
  const ofTrace = [...new Set([...rooted].map((agent) => policyOf(policies, agent)))];
  const spans = deliveries.flatMap((delivery) => delivery.spans);
  const isWhole = lacksNoParent(spans, turns);

  return (span) => {
    const [turn, service] = [turnOf.get(span.spanId), serviceOf(span)];
    const own = inner.get(span.spanId) ?? [];
    /** Agents that run in this service, or have not been seen anywhere yet. */
    const near = policies.filter(
      ({ agent, services }) => agent !== EVERY_AGENT && (services.length === 0 || services.includes(service)),
    );
    if (turn?.complete) {
      return { agent: turn.agent, policies: [policyOf(policies, turn.agent), ...own], rivals: isWhole ? [] : near };
    }
    const anyone = [policyOf(policies, EVERY_AGENT), ...policies];
    // Such as the HTTP span above an agent, which can hold the request.
    if (firstAgent !== undefined)
      return { agent: firstAgent, policies: [...ofTrace, ...own], rivals: isWhole ? [] : anyone };
    const agent = turn?.agent ?? service;
    const ofService = [policyOf(policies, agent), ...own];
    return isWhole
      ? { agent, policies: ofService, rivals: near }
      : { agent, policies: [...ofService, ...near], rivals: anyone };
  };
}

/** `owner` is the agent that the sender's key is bound to. */
export function claimsIn(
  deliveries: Delivery[],
  policies: ContentPolicy[],
): (span: Span, owner: string | null) => Claim {
  let byTurn: ((span: Span) => Claim) | undefined;
  return (span, owner) => {
    const stated = owner ?? statedAgent(span);
    if (stated === undefined) {
      byTurn ??= claimsByTurn(deliveries, policies);
      return byTurn(span);
    }
    const agent = indexedName(stated);
    return { agent, policies: [policyOf(policies, agent)], rivals: [] };
  };
}
