import type { ChatModel, Dispatch, Task } from "../../../src/features/loop/library.ts";

export const tasksOf = (prefix: string, count: number, fields: Partial<Task> = {}): Task[] =>
  Array.from({ length: count }, (_, index) => ({
    id: `${prefix}${index}`,
    input: `${prefix} question ${index}`,
    expect: { answer_contains: ["right"] },
    ...fields,
  }));

export const splits = (holdout = 20) => ({
  train: tasksOf("train", 6),
  validation: tasksOf("validation", 4),
  holdout: tasksOf("holdout", holdout),
});

export const prompted = (text: string) => ({ prompt: { text, mode: "append" as const } });

/** A scripted agent that is right exactly when its prompt holds the word "careful". */
export const carefulAgent: Dispatch = async ({ arm }) => ({
  output: arm.prompt?.text.includes("careful") ? "right" : "wrong",
  tool_calls: [],
});

/** A scripted model that records what it was sent. */
export function scriptedModel(reply: (content: string, call: number) => string) {
  const seen: string[] = [];
  const model: ChatModel = {
    name: "scripted",
    fingerprint: "scripted",
    async complete(messages) {
      const { content } = messages.at(-1)!;
      return { text: reply(content, seen.push(content)), usage: { input_tokens: 10, output_tokens: 10 } };
    },
  };
  return { model, seen };
}
