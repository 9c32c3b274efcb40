import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { TurnSummary } from "../../analysis/summary.ts";
import type { Prompt, PromptVersion } from "../../api/prompts.ts";
import type { TurnFilter } from "../../api/turn-filter.ts";
import { Refusal } from "../../lib/errors.ts";
import { isoOf } from "../../lib/time.ts";
import { ownPromptIn } from "../../model/prompt-hash.ts";
import type { GroupRequest, SliceStore } from "../../storage/traces/slices.ts";
import { readSteps, type TurnNeeds } from "../turns/index.ts";

type PromptText = NonNullable<Prompt["against"]>;

const MAX_CHANGED_LINES = 2000;
const NO_STEPS = { limit: 1, fold: "always", order: "oldest", turn: true } as const;

export async function listPrompts(
  slices: SliceStore,
  filter: TurnFilter,
  request: Omit<GroupRequest, "by" | "sort">,
): Promise<{ items: PromptVersion[]; total: number }> {
  const { items, total } = await slices.described(filter, { ...request, by: "prompt_hash", sort: "first_at" });
  const versions = items.map(({ key, user_id, first_at, last_at, ...figures }) => ({
    prompt_hash: key,
    ...figures,
    first_at: isoOf(first_at),
    last_at: isoOf(last_at),
  }));
  return { items: versions, total };
}

async function turnWith(stores: TurnNeeds, filter: TurnFilter, order: "newest" | "oldest"): Promise<TurnSummary> {
  const [turn] = (await stores.turns.list(filter, { limit: 1, order })).items;
  if (!turn) throw new Refusal("not_found", `no turn ran the prompt ${filter.prompt_hash}`);
  return turn;
}

/** It is read from a turn, so that a prompt is erased with the last turn that held it. */
async function textOf(stores: TurnNeeds, { id, agent }: TurnSummary, prompt_hash: string): Promise<PromptText> {
  const page = await readSteps(stores, id, agent, NO_STEPS);
  return { prompt_hash, text: ownPromptIn(page?.turn?.system_prompt ?? null), trajectory_id: id };
}

async function versionBefore(stores: TurnNeeds, agent: string, prompt_hash: string): Promise<string | undefined> {
  const { started_at, kind } = await turnWith(stores, { agent, prompt_hash }, "oldest");
  const last = { by: "prompt_hash", sort: "last_at", order: "desc", limit: 1, offset: 0 } as const;
  return (await stores.slices.described({ agent, kind, to: new Date(started_at) }, last)).items[0]?.key;
}

function diffOf(old: PromptText | null, now: PromptText): string | null {
  if (!old?.text || !now.text) return null;
  const options = { maxEditLength: MAX_CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY };
  return (
    createTwoFilesPatch(
      old.prompt_hash,
      now.prompt_hash,
      `${old.text}\n`,
      `${now.text}\n`,
      undefined,
      undefined,
      options,
    ) ?? null
  );
}

export async function showPrompt(
  stores: TurnNeeds,
  prompt_hash: string,
  asked: { agent?: string; against?: string },
): Promise<Prompt> {
  const turn = await turnWith(stores, { agent: asked.agent, prompt_hash }, "newest");
  const other = asked.against ?? (await versionBefore(stores, turn.agent, prompt_hash));
  const against = other
    ? await textOf(stores, await turnWith(stores, { agent: asked.agent, prompt_hash: other }, "newest"), other)
    : null;
  const own = await textOf(stores, turn, prompt_hash);
  return { ...own, agent: turn.agent, against, diff: diffOf(against, own) };
}
