// Finds a turn's user, conversation and rollout, wherever in the trace they stand.
import { firstOf } from "../lib/first-of.ts";
import { GEN_AI, SPANWHEEL } from "../model/attributes.ts";
import type { Span } from "../otlp/span.ts";
import type { Turn } from "./find-turns.ts";
import { conversationOn, label, userOn } from "./identity.ts";
import { type Node, subtrees } from "./steps.ts";

export interface Identity {
  user: string | null;
  conversation: string | null;
  /** Null unless the turn ran in a rollout. */
  rollout: { runId: string | null } | null;
}

type Read = (span: Span) => string | undefined;

const firstOn = (nodes: Node[], read: Read): string | undefined => firstOf(nodes, ({ span }) => read(span));

/** The nearest id above each span, and the one id that spans outside all turns state, if the trace has no other. */
function surroundings(trace: Node[], turns: Turn[], read: Read): (top: Node) => string | undefined {
  const inTurns = new Set(turns.flatMap(({ nodes }) => nodes));
  const above = new Map<Node | undefined, string | undefined>();
  const stated = new Set<string>();
  let outside: string | undefined;
  for (const node of subtrees(trace)) {
    const own = read(node.span);
    if (own !== undefined) stated.add(own);
    if (inTurns.has(node)) continue;
    outside ??= own;
    above.set(node, own ?? above.get(node.parent));
  }
  return ({ parent }) => above.get(parent) ?? (stated.size === 1 ? outside : undefined);
}

/** A turn's own spans speak first, from its top down. The rest of the trace is read once, and only when needed. */
function finder(trace: Node[], turns: Turn[], read: Read): (turn: Turn) => string | null {
  let around: ReturnType<typeof surroundings> | undefined;
  const isAlone = (turn: Turn): boolean => trace.length === 1 && trace[0] === turn.tops[0];
  return (turn) => {
    const own = firstOn(turn.nodes, read);
    if (own !== undefined || isAlone(turn)) return own ?? null;
    around ??= surroundings(trace, turns, read);
    return around(turn.tops[0]) ?? null;
  };
}

const rolloutMarkOn: Read = ({ attributes, resource }) =>
  [attributes, resource.attributes].some((held) => held.get(SPANWHEEL.kind) === "rollout") ? "rollout" : undefined;
const runIdOn: Read = ({ attributes }) => label(attributes.get(SPANWHEEL.runId));

/** `turns` are all those of `trace`. */
export function identities(trace: Node[], turns: Turn[]): (turn: Turn) => Identity {
  const [userOf, conversationOf] = [finder(trace, turns, userOn), finder(trace, turns, conversationOn)];
  // A session can hold many conversations, so the convention's own key wins wherever in the turn it stands.
  const stated: Read = ({ attributes }) => label(attributes.get(GEN_AI.conversationId));
  // A worker often cannot mark a framework's own top span, and a rollout must never pass for production.
  const [rolloutMarkOf, runIdOf] = [finder(trace, turns, rolloutMarkOn), finder(trace, turns, runIdOn)];
  return (turn) => ({
    user: userOf(turn),
    conversation: firstOn(turn.nodes, stated) ?? conversationOf(turn),
    rollout: rolloutMarkOf(turn) ? { runId: runIdOf(turn) } : null,
  });
}
