// What a coding agent can ask. The pages are small, since all of an answer goes into a model's context.
import { z } from "zod";
import { SORTS } from "../../api/slices.ts";
import { Dimension, FilterQuery, TurnFilter } from "../../api/turn-filter.ts";
import { StepQuery } from "../../api/turns.ts";
import { Refusal } from "../../lib/errors.ts";
import { asDisplayText, truncate } from "../../lib/text.ts";
import type { Caller } from "../../model/caller.ts";
import { Label } from "../../model/fields.ts";
import { FINDINGS } from "../../model/findings.ts";
import { ATTRIBUTE_PREFIX } from "../../model/own-attributes.ts";
import { listFindings } from "../findings/index.ts";
import { breakdown } from "../statistics/index.ts";
import { filterFor, listTurns, readSteps, type TurnNeeds } from "../turns/index.ts";

export interface Reader {
  store: TurnNeeds;
  caller: Caller;
}

interface Tool<Input extends z.ZodType> {
  description: string;
  input: Input;
  read(reader: Reader, input: z.output<Input>): Promise<object>;
}

const [MAX_VALUE_LENGTH, MAX_LENGTH_IN_ONE_STEP] = [2000, 50_000];

const tool = <Input extends z.ZodType>(definition: Tool<Input>): Tool<Input> => definition;

const limit = z.int().min(1).max(50).default(20);
const filters = {
  ...TurnFilter.omit({ rollouts: true }).shape,
  attributes: z.record(Label, Label).optional().describe('Turns with these attributes, such as {"tenant": "acme"}'),
};

function filterOf(
  { store, caller }: Reader,
  { attributes = {}, ...asked }: z.output<z.ZodObject<typeof filters>>,
): ReturnType<typeof filterFor> {
  const named = Object.entries(attributes).map(([key, value]) => [ATTRIBUTE_PREFIX + key, value]);
  return filterFor(store, caller, { ...asked, ...FilterQuery.parse(Object.fromEntries(named)) });
}

function shortened(fields: object, most: number): object {
  const entries = Object.entries(fields).map(([name, value]) => {
    const text = asDisplayText(value ?? "");
    return [name, text.length > most ? truncate(text, most) : value];
  });
  return Object.fromEntries(entries);
}

export const TOOLS = {
  list_findings: tool({
    description: "What is going wrong in agents' production turns, worst first, each with the ids of example turns.",
    input: z.strictObject({ ...filters, limit }),
    async read(reader, { limit, ...asked }) {
      const { filter, search_behind } = await filterOf(reader, asked);
      const { items, total } = await listFindings(reader.store, filter, { limit, offset: 0 });
      return {
        items: items.map(({ trend, ...one }) => ({ ...one, rule: FINDINGS[one.type].rule })),
        total,
        search_behind,
      };
    },
  }),

  search_turns: tool({
    description: "Recorded turns that match all the filters, newest first. `q` searches their text.",
    input: z.strictObject({
      ...filters,
      limit,
      cursor: Label.optional().describe("The `next_cursor` of the page before"),
    }),
    async read(reader, { limit, cursor, ...asked }) {
      const { filter, search_behind } = await filterOf(reader, asked);
      const [page, total] = await Promise.all([
        listTurns(reader.store, filter, { limit, cursor }),
        reader.store.stats.count(filter),
      ]);
      return { ...page, total, search_behind };
    },
  }),

  get_turn: tool({
    description: `One turn with its model calls and tool calls. Values are cut at ${MAX_VALUE_LENGTH} characters, or with \`key\` at ${MAX_LENGTH_IN_ONE_STEP}.`,
    input: z.strictObject({
      id: Label,
      ...StepQuery.out.pick({ outcome: true, cursor: true }).shape,
      key: Label.optional().describe("Only the step with this `key`"),
      limit,
    }),
    async read({ store, caller }, { id, ...asked }) {
      const page = await readSteps(store, id, caller.agent, { ...asked, fold: "never", order: "oldest", turn: true });
      if (!page?.turn) throw new Refusal("not_found", "there is no such turn");
      const most = asked.key ? MAX_LENGTH_IN_ONE_STEP : MAX_VALUE_LENGTH;
      const steps = page.items.map((step) => shortened(step, most));
      return { turn: shortened(page.turn, most), steps, total_steps: page.total, next_cursor: page.next_cursor };
    },
  }),

  breakdown: tool({
    description:
      "Turns, failures, tokens, cost, reward and latency for each user, model, prompt version or other group.",
    input: z.strictObject({ by: Dimension, sort: z.enum(SORTS).default("turns"), ...filters, limit }),
    async read(reader, { by, sort, limit, ...asked }) {
      const { filter, search_behind } = await filterOf(reader, asked);
      return {
        ...(await breakdown(reader.store, filter, { by, sort, order: "desc", limit, offset: 0 })),
        search_behind,
      };
    },
  }),
};
