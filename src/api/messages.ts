// A conversation in the OpenAI chat format.
import { z } from "zod";

export const ChatToolCall = z.object({
  id: z.string(),
  type: z.literal("function").default("function"),
  function: z.object({ name: z.string(), arguments: z.string().describe("JSON, as text") }),
});
export type ChatToolCall = z.infer<typeof ChatToolCall>;

export const HistoryMessage = z
  .object({
    role: z.enum(["user", "assistant", "tool"]),
    content: z.string().nullable().default(null),
    tool_calls: z.array(ChatToolCall).optional().describe("Of an assistant's message"),
    tool_call_id: z.string().optional().describe("The call that a tool's message answers"),
  })
  .meta({ id: "HistoryMessage", description: "An earlier message, in the OpenAI chat format" });
export type HistoryMessage = z.infer<typeof HistoryMessage>;
