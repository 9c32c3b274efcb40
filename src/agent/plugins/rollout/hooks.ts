import { asText } from "../../../lib/json.ts";
import { attemptEnding } from "../../../model/openclaw/endings.ts";
import type { HookContext } from "../../../model/openclaw/host.ts";
import { hasSubagentModel, promptChange, runsOn } from "../../../model/openclaw/turn-changes.ts";
import { ENDPOINT_PROVIDER, providerOf } from "../../../model/release.ts";
import { ROLLOUT_SESSION } from "../../../model/rollout.ts";
import { earlierConversation } from "./history.ts";
import type { Hook, RolloutApi } from "./host.ts";
import { type Attempt, remember, shared } from "./shared.ts";

const OVER = "this rollout is over";

const attemptIn = ({ sessionKey = "" }: HookContext): Attempt | undefined => shared.attempts.get(sessionKey);

/** Only the task's own turn gets the arm, as only a user's turn gets a release. */
function attemptOfTurn(context: HookContext): Attempt | undefined {
  const attempt = attemptIn(context);
  return attempt?.runId === context.runId ? attempt : undefined;
}

/** A rollout's session that this process does not know is one that the host revived after a crash. */
function isOver(context: HookContext): boolean {
  const isRollout = context.sessionKey?.split(":")[2]?.startsWith(ROLLOUT_SESSION) === true;
  return attemptIn(context)?.stop.signal.aborted ?? isRollout;
}

function chooseModel({ runtime }: RolloutApi, context: HookContext): object | undefined {
  const attempt = attemptIn(context);
  if (!attempt) return undefined;
  const cfg = runtime.config.current();
  const primary = runtime.modelConfig.resolveDefaultModelForAgent({ cfg, agentId: context.agentId });
  const use = (provider: string, name: string): object | undefined =>
    runsOn(context, provider, name) ? undefined : { providerOverride: provider, modelOverride: name };
  const { model } = attempt.rollout;
  // This holds for each fallback too: another model's answer would be no evidence about the arm.
  if (attemptOfTurn(context)) return model ? use(providerOf(model), model.name) : use(primary.provider, primary.model);
  // The host hands a turn's model down to its sub-agents, which a release leaves on the agent's own.
  const isInherited =
    context.modelProviderId === ENDPOINT_PROVIDER ||
    (model && runsOn(context, providerOf(model), model.name) && !hasSubagentModel(cfg, context.agentId));
  return isInherited ? use(primary.provider, primary.model) : undefined;
}

function addPrompt(context: HookContext): object | undefined {
  const attempt = attemptOfTurn(context);
  if (!attempt) return undefined;
  const { prompt, model, digest, task } = attempt.rollout;
  if (model && !runsOn(context, providerOf(model), model.name))
    attempt.stop.abort(`OpenClaw chose ${context.modelProviderId}/${context.modelId} instead of ${model.name}`);
  return {
    ...(prompt && promptChange(digest, prompt)),
    ...(task.history.length > 0 && { prependContext: earlierConversation(task.history) }),
  };
}

/** None of them touches a session that is not a rollout's. */
export const hooksOf = (api: RolloutApi): Record<string, Hook> => ({
  before_model_resolve: (_event, context) => chooseModel(api, context),
  before_prompt_build: (_event, context) => addPrompt(context),
  before_agent_run: (_event, context) =>
    isOver(context) ? { outcome: "block", reason: OVER, message: OVER } : { outcome: "pass" },
  before_tool_call: (_event, context) => (isOver(context) ? { block: true, blockReason: OVER } : undefined),
  subagent_spawned({ childSessionKey }, { requesterSessionKey }): undefined {
    const [attempt, child] = [attemptIn({ sessionKey: requesterSessionKey }), asText(childSessionKey)];
    if (!attempt || !child) return;
    attempt.sessionKeys.push(child);
    remember(child, attempt);
  },
  model_call_started(_event, context): undefined {
    const attempt = attemptOfTurn(context);
    if (attempt) attempt.waitingSince ??= Date.now();
  },
  model_call_ended({ outcome }, context): undefined {
    const attempt = attemptOfTurn(context);
    if (attempt && outcome === "completed") attempt.waitingSince = undefined;
  },
  agent_end(event, context): undefined {
    const attempt = attemptOfTurn(context);
    if (attempt) attempt.modelError = attemptEnding(event).error;
  },
});
