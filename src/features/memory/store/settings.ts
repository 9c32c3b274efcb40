import { MemorySettings } from "../../../api/memory.ts";
import { writeAudit } from "../../../storage/audit.ts";
import { type Engine, upsert } from "../../../storage/engine.ts";

export interface MemoryScope {
  settings: MemorySettings;
  /** The agent itself, then the others in its namespace. */
  agents: string[];
}

export interface MemorySettingsStore {
  scope(agent: string): Promise<MemoryScope>;
  save(agent: string, settings: MemorySettings, actor: string): Promise<void>;
}

export function memorySettingsStore({ reader, writer }: Engine): MemorySettingsStore {
  return {
    async scope(agent) {
      const namespace = reader.selectFrom("memory_settings").select("namespace").where("agent", "=", agent);
      const rows = await reader
        .selectFrom("memory_settings")
        .selectAll()
        .where((eb) => eb("agent", "=", agent).or("namespace", "=", namespace))
        .orderBy("agent")
        .execute();
      return {
        settings: MemorySettings.parse(JSON.parse(rows.find((row) => row.agent === agent)?.settings ?? "{}")),
        agents: [...new Set([agent, ...rows.map((row) => row.agent)])],
      };
    },
    save: (agent, wanted, actor) =>
      writer.transaction().execute(async (tx) => {
        const row = { agent, namespace: wanted.namespace, settings: JSON.stringify(wanted) };
        await upsert(tx, "memory_settings", ["agent"], [row]);
        await writeAudit(tx, { actor, action: "memory.settings", agent, details: wanted });
      }),
  };
}
