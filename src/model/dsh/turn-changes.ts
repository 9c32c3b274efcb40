// How a prompt and a model reach a dsh turn. Rollouts measure what apply ships only while both go through here.
import { type Declined, declined } from "../declined.ts";
import { type EndpointModel, type HostModel, providerOf, type ReleasePrompt, releaseBlock } from "../release.ts";
import type { Agent, AssemblyRequest, Host, PromptAssembly, Route, Session } from "./host.ts";

export interface TurnChange {
  release?: { digest: string; prompt: ReleasePrompt | null };
  route?: Route;
}

/** dsh fails a turn over any `{{…}}` in a section that it does not know, and leaves a variable's value alone. */
const SECTION = { name: "spanwheel:release", text: "{{spanwheel_release}}" };
/** dsh's own listeners put the session's model back, so ours must have the last word. */
const OUTERMOST = { prepend: true } as const;
const trials = new WeakSet<AssemblyRequest>();

export const routeOf = (model: HostModel | EndpointModel): Route => ({
  provider: providerOf(model),
  model: model.name,
});

function changed(assembly: PromptAssembly, { release, route }: TurnChange): PromptAssembly {
  const variables = { ...assembly.variables, ...(route && { provider: route.provider, model: route.model }) };
  if (!release?.prompt) return { ...assembly, variables };
  const { mode, text } = release.prompt;
  return {
    ...assembly,
    sections: mode === "replace" ? [SECTION] : [...assembly.sections, SECTION],
    variables: { ...variables, spanwheel_release: releaseBlock(release.digest, text) },
  };
}

/** `choose` is asked once a turn, with the model that the turn would run on. The turn keeps its answer. */
export function changeTurns(host: Host, choose: (agent: Agent, selected: Route) => Promise<TurnChange>): void {
  const changes = new WeakMap<Session, Promise<TurnChange>>();
  host.on("session/event", (session, { type }) => void (type === "turn/start" && changes.delete(session)));
  host.on(
    "system-prompt/assemble",
    async (_given, asked, next) => {
      const assembly = await next();
      if (trials.has(asked)) return { ...assembly, sections: [SECTION] };
      if (!asked.agent) return assembly;
      const { provider = "", model = "" } = assembly.variables;
      const change = changes.get(asked.agent.session) ?? choose(asked.agent, { provider, model });
      changes.set(asked.agent.session, change);
      return changed(assembly, await change);
    },
    OUTERMOST,
  );
  host.on(
    "agent/request",
    async ({ agent }, next) => {
      const request = await next();
      const route = (await changes.get(agent.session))?.route;
      // One model's effort means nothing to another, which refuses it.
      const { reasoningEffort: _effort, ...rest } = request;
      return route ? { ...rest, ...route } : request;
    },
    OUTERMOST,
  );
}

/** A preset can fix the whole prompt, and dsh then drops every change without a word. Only a trial shows it. */
export async function promptObstacle(host: Host, agent: Agent): Promise<Declined | undefined> {
  const trial = { agent, scope: agent };
  trials.add(trial);
  const { sections } = await host.systemPrompt.assemble(trial);
  if (sections.some(({ name }) => name === SECTION.name)) return undefined;
  return declined("prompt_fixed", "the session's preset allows no change to its system prompt");
}
