import { asObject, asText } from "../../lib/json.ts";
import { truncate } from "../../lib/text.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import { findTurn } from "../../storage/traces/turns.ts";

const TURNS_READ = 20;
const MAX_TOOLS = 100;
const MAX_DEFINITION_LENGTH = 1000;

/** OpenAI's format puts a definition under `function`. */
function nameIn(definition: unknown): string | undefined {
  const fields = asObject(definition);
  return asText(fields?.name) ?? asText(asObject(fields?.function)?.name);
}

/** The tools that an agent's newest turns were offered or called, each with its definition if that was recorded. */
export async function toolCatalogue(stores: TrajectoryStores, agent: string): Promise<Map<string, string | null>> {
  const tools = new Map<string, string | null>();
  const { items } = await stores.turns.list({ agent, kind: "user" }, { limit: TURNS_READ });
  // Those that are used come first, and so survive the limit.
  for (const [name] of items.flatMap(({ calls }) => calls)) tools.set(name, null);
  for (const { id } of items) {
    const turn = (await findTurn(stores, id, agent))?.trajectory;
    for (const name of turn?.tools ?? []) if (!tools.has(name)) tools.set(name, null);
    for (const definition of turn?.tool_definitions ?? []) {
      const name = nameIn(definition);
      if (name && !tools.get(name)) tools.set(name, truncate(JSON.stringify(definition), MAX_DEFINITION_LENGTH));
    }
  }
  return new Map(tools.entries().take(MAX_TOOLS));
}
