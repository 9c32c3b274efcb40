import { z } from "zod";
import { Label } from "../model/fields.ts";
import { nameInPath } from "../model/names.ts";
import { contract, pageOf, type RoutesOf } from "./contract.ts";
import { query } from "./parameters.ts";
import { Figures, listFields, listParameters } from "./slices.ts";
import { turnQuery } from "./turn-filter.ts";
import { Step, TurnOutline } from "./turns.ts";

export const Conversation = z
  .object({
    id: z.string(),
    agent: z.string(),
    user_id: z.string().nullable().describe("One of them, where several users spoke"),
    first_at: z.string().describe("When its first turn started"),
    last_at: z.string().describe("When its last turn started"),
    ...Figures.omit({ mean_reward: true }).shape,
    reward: z.number().nullable().describe("The mean of the turns that have one"),
  })
  .meta({ id: "Conversation" });
export type Conversation = z.infer<typeof Conversation>;

export const CONVERSATION_SORTS = [
  "last_at",
  "turns",
  "failed_tool_calls",
  "turns_with_findings",
  "cost_usd",
  "reward",
] as const;

export const ChatTurn = TurnOutline.omit({ system_prompt: true, tool_definitions: true })
  .extend({
    steps: z.array(Step).describe("Its first 50 tool calls"),
    tool_call_count: z.int(),
  })
  .meta({ id: "ChatTurn", description: "An input or output past 20,000 characters is cut" });
export type ChatTurn = z.infer<typeof ChatTurn>;

export const Chat = pageOf(ChatTurn).extend({ conversation: Conversation });
export type Chat = z.infer<typeof Chat>;

export const conversationApi = contract("conversations", {
  "GET /v1/conversations": {
    access: "read",
    summary: "Conversations, the last active first",
    description: "The figures are those of the turns that match the filters.",
    query: turnQuery({ sort: z.enum(CONVERSATION_SORTS).default("last_at"), ...listParameters }),
    response: pageOf(Conversation).extend(listFields),
  },
  "GET /v1/conversations/:id": {
    access: "read",
    summary: "One conversation as a chat: each turn with its tool calls, feedback and cost",
    params: z.object({ id: z.preprocess(nameInPath, Label) }),
    query: query({
      agent: Label.optional().describe("Needed where several agents use this id"),
      order: z.enum(["oldest", "newest"]).default("oldest").describe("Which turns come first"),
      limit: z.coerce.number().int().min(1).max(100).default(30),
      cursor: Label.optional(),
    }),
    response: Chat,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof conversationApi> {}
}
