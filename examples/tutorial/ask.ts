// Puts each argument to the agent as a conversation of its own, under the release that is active.
import { currentRelease } from "spanwheel/sdk";
import { answer, OWN_PROMPT, spanwheel } from "./shop.ts";

for (const input of process.argv.slice(2)) {
  const release = await currentRelease({ agent: "shop" });
  const systemPrompt = release?.systemPrompt(OWN_PROMPT) ?? OWN_PROMPT;
  console.log(spanwheel.turn({ input, systemPrompt }, () => answer(input, systemPrompt).output));
}
if (!(await spanwheel.shutdown())) process.exitCode = 1;
