// An agent's own prompt, tools and kinds of error, from its newest turns.
import type { TurnSummary } from "../../analysis/summary.ts";
import { readDefinition } from "../../analysis/tool-text.ts";
import type { AgentProfile, ToolDefinition } from "../../api/profile.ts";
import { isObject, type JsonObject } from "../../lib/json.ts";
import { ownPromptIn } from "../../model/prompt-hash.ts";
import type { RecordedTurn, Recordings } from "./recordings.ts";

const TURNS_LISTED = 2000;
const NEWEST_READ = 20;
const SAMPLES_OF_A_TOOL = 5;
/** The most that OpenAI takes. */
const MAX_TOOLS = 128;
const MAX_ERROR_KINDS = 20;

const typeOf = (value: unknown): string => (Array.isArray(value) ? "array" : typeof value);

/** Names and types only: a recorded value in a definition would give a task's answer away. */
function schemaOf(samples: unknown[]): JsonObject {
  const values = samples.filter((value) => value !== null && value !== undefined);
  const [type, other] = new Set(values.map(typeOf));
  if (type === undefined || other !== undefined) return {};
  if (type === "array") return { type, items: schemaOf(values.flat()) };
  if (type !== "object") return { type };
  const objects = values.filter(isObject);
  const names = [...new Set(objects.flatMap(Object.keys))];
  return {
    type,
    properties: Object.fromEntries(names.map((name) => [name, schemaOf(objects.map((object) => object[name]))])),
    required: names.filter((name) => objects.every((object) => Object.hasOwn(object, name))),
  };
}

/** `turns` come newest first. */
export function toolsIn(turns: RecordedTurn[]): ToolDefinition[] {
  const calls = Map.groupBy(
    turns.flatMap((turn) => turn.calls),
    ({ name }) => name,
  );
  const defined = Map.groupBy(
    turns.flatMap((turn) => turn.tool_definitions?.flatMap(readDefinition) ?? []),
    ({ name }) => name,
  );
  function toolOf(name: string): ToolDefinition {
    const [definition] = defined.get(name) ?? [];
    if (definition?.parameters) return definition;
    const all = (calls.get(name) ?? []).filter((call) => isObject(call.arguments));
    const worked = all.filter(({ outcome }) => outcome !== "failed");
    const parameters = schemaOf((worked.length > 0 ? worked : all).map((call) => call.arguments));
    return { name, ...definition, parameters: { type: "object", properties: {}, ...parameters } };
  }
  const offered = turns.flatMap(({ tools }) => tools ?? []);
  // Where the agent's tools are known, a call to another is one that its model made up.
  const used = [...calls].filter(
    ([name, made]) =>
      offered.length === 0 || offered.includes(name) || made.some(({ outcome }) => outcome !== "failed"),
  );
  return [...new Set([...used.map(([name]) => name), ...offered])].slice(0, MAX_TOOLS).map(toolOf);
}

function errorKindsIn(turns: TurnSummary[]): AgentProfile["error_kinds"] {
  const errors = turns.flatMap(({ calls }) => calls.flatMap(([tool, , , title]) => (title ? { tool, title } : [])));
  return [...Map.groupBy(errors, ({ tool, title }) => `${tool}\n${title}`).values()]
    .flatMap(([first, ...rest]) => (first ? { ...first, count: rest.length + 1 } : []))
    .sort((a, b) => b.count - a.count)
    .slice(0, MAX_ERROR_KINDS);
}

/** The newest turns, the newest that ran no release, and a few that show each tool. */
function samplesOf(turns: TurnSummary[]): TurnSummary[] {
  const seen = new Map<string, number>();
  const plain = turns.find(({ release_digest, prompt_hash }) => !release_digest && prompt_hash);
  return turns.filter((turn, at) => {
    const names = new Set(turn.calls.map(([name]) => name));
    for (const name of names) seen.set(name, (seen.get(name) ?? 0) + 1);
    const showsTool = seen.size <= MAX_TOOLS && [...names].some((name) => (seen.get(name) ?? 0) <= SAMPLES_OF_A_TOOL);
    return at < NEWEST_READ || turn === plain || showsTool;
  });
}

export async function profileOf(recordings: Recordings): Promise<AgentProfile> {
  const listed = await recordings.newest(TURNS_LISTED);
  const turns = await recordings.whole(samplesOf(listed));
  const prompted = turns.filter(({ system_prompt }) => ownPromptIn(system_prompt)).slice(0, NEWEST_READ);
  const prompts = new Set(prompted.map(({ system_prompt }) => ownPromptIn(system_prompt)));
  return {
    system_prompt: [...prompts][0] ?? null,
    fixed_prompt: prompts.size === 1 && !prompted.some(({ truncated }) => truncated),
    tools: toolsIn(turns),
    error_kinds: errorKindsIn(listed),
  };
}
