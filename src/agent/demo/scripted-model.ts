// The scripted model that the demo's cycles and lessons come from, behind an OpenAI-compatible endpoint on loopback.
import Fastify from "fastify";
import { z } from "zod";
import { parseEmbedded } from "../../lib/json.ts";
import { errandOf, HALF_CURES, REMOVE_HASH } from "./support-agent.ts";

const IDLE_IDEA = "Be thorough, and check your work twice.";
const REFUND_ONCE = {
  situation: "A customer asks for a refund",
  content: "Look whether the order was already refunded before you call issue_refund.",
};

const Chat = z.object({ messages: z.array(z.object({ content: z.string() })) });
const Reflection = z.object({
  current_instructions: z.string(),
  runs: z.array(z.object({ request: z.string(), feedback: z.string() })),
  rejected_ideas: z.array(z.object({ instructions: z.string() })),
});
const Mistake = z.object({ known_lessons: z.array(z.unknown()), tool_calls: z.array(z.looseObject({})) });
const Drafting = z.object({ count: z.number(), earlier_requests: z.array(z.unknown()) });

/** First an idea that does nothing, then half of the cure, then all of it. */
function reflect({ current_instructions: current, runs, rejected_ideas }: z.infer<typeof Reflection>): string {
  const stumble = runs.find(({ feedback }) => feedback.includes("no order has the id #"));
  const halves = Object.values(HALF_CURES);
  const others = current.split("\n").filter((line) => !halves.includes(line));
  // A cure can be rejected by bad luck, and the same words are never tried twice.
  const tried = [current, ...rejected_ideas.map(({ instructions }) => instructions)];
  const refusals = tried.filter((text) => text.includes(REMOVE_HASH)).length;
  const cure = [...halves, REMOVE_HASH].some((words) => tried.some((text) => text.includes(words)))
    ? REMOVE_HASH + " Always do so.".repeat(refusals)
    : HALF_CURES[errandOf(stumble?.request ?? "")];
  const idea = stumble && rejected_ideas.length > 0 ? [...others, cure] : [current, IDLE_IDEA];
  return `<instructions>${idea.join("\n")}</instructions>`;
}

const draft = ({ count, earlier_requests: { length } }: z.infer<typeof Drafting>): string =>
  JSON.stringify({
    tasks: Array.from({ length: count }, (_, index) => ({
      input: `Where is my parcel? The order is #${10_000 + length + index}.`,
      tools: ["find_order", "track_parcel"],
    })),
  });

const teach = ({ tool_calls }: z.infer<typeof Mistake>): string =>
  JSON.stringify({
    lessons: tool_calls.some(({ tool, outcome }) => tool === "issue_refund" && outcome === "failed")
      ? [REFUND_ONCE]
      : [],
  });

const script = z.union([Reflection.transform(reflect), Drafting.transform(draft), Mistake.transform(teach)]);

export async function startScriptedModel(): Promise<{ name: string; base_url: string }> {
  const app = Fastify();
  app.post("/v1/chat/completions", ({ body }) => {
    const question = parseEmbedded(Chat.parse(body).messages.at(-1)?.content);
    const content = script.safeParse(question).data ?? "The demo's model has no script for this.";
    return { choices: [{ message: { role: "assistant", content } }] };
  });
  const url = await app.listen({ host: "127.0.0.1", port: 0 });
  return { name: "scripted-reflector", base_url: `${url}/v1` };
}
