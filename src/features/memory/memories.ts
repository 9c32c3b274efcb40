import { Refusal } from "../../lib/errors.ts";
import { newId } from "../../lib/ids.ts";
import { maskerFor } from "../../model/masks.ts";
import type {
  ForgetAnswer,
  ForgetRequest,
  Memory,
  MemoryList,
  RememberRequest,
  UserRequest,
} from "../../model/memory.ts";
import type { ErasureStore } from "../privacy/erasure.ts";
import { originOf } from "./lesson.ts";
import type { ForAgent } from "./recall.ts";
import { MAX_MEMORIES_CAP } from "./settings.ts";
import type { MemoryStores } from "./stores.ts";

export async function remember(stores: MemoryStores, request: ForAgent<RememberRequest>): Promise<Memory> {
  const { agent, user_id, kind, content } = (await maskerFor(stores, request.agent))(request);
  const { settings, agents } = await stores.memorySettings.scope(agent);
  const cap = settings.max_memories;
  const memory = { ...originOf(request), id: newId("mem"), agent, user_id, kind, content };
  const stored = await stores.memories.add({ ...memory, created_at: new Date().toISOString() }, { agents, cap });
  if (!stored)
    throw new Refusal("conflict", `a user may have ${cap} memories and this one has no room; forget one first`);
  return stored;
}

export async function listMemories(
  stores: MemoryStores,
  { agent, user_id }: ForAgent<UserRequest>,
): Promise<MemoryList> {
  const { agents } = await stores.memorySettings.scope(agent);
  const { items } = await stores.memories.list({ agents, user_id }, { limit: MAX_MEMORIES_CAP * agents.length });
  return { items };
}

export async function forget(stores: MemoryStores, request: ForAgent<ForgetRequest>): Promise<ForgetAnswer> {
  const { agent, user_id, id, all } = request;
  if (Boolean(id) === Boolean(all)) throw new Refusal("invalid", "give either id, or all: true");
  const { agents } = await stores.memorySettings.scope(agent);
  return { forgotten: await stores.memories.remove({ agents, user_id, id: id ?? undefined }) };
}

/** The audit log can never be erased, so it is not told whose memories these were. */
export async function eraseMemories(
  stores: MemoryStores & { erasure: ErasureStore },
  agent: string,
  { id, user_id, all }: { id?: string; user_id?: string; all?: boolean },
  actor: string,
): Promise<{ erased: number }> {
  if ([id, user_id, all].filter(Boolean).length !== 1)
    throw new Refusal("invalid", "name exactly one of a memory's id, a user, or all");
  // What one agent of a namespace is told of a user, all of them recall.
  const agents = user_id ? (await stores.memorySettings.scope(agent)).agents : [agent];
  const erased = await stores.memories.remove({ agents, id, user_id }, { actor, action: "memory.erase", agent });
  await stores.erasure.wipe();
  return { erased };
}
