/** A whole program for a first turn. Its tool fails, so that the first page shows a failed call and its error. */
export const sdkSnippet = (endpoint: string): string => `import { readFile } from "node:fs/promises";
import { startSpanwheel } from "spanwheel/sdk";

const spanwheel = startSpanwheel({
  agent: "my-agent",
  endpoint: ${JSON.stringify(endpoint)},
  content: true, // messages, results and error text
});

await spanwheel.turn({ input: "What do my notes say?" }, async () => {
  try {
    return await spanwheel.tool({ name: "open_notes" }, () => readFile("no-such-notes.txt", "utf8"));
  } catch {
    return "I could not open your notes.";
  }
});`;
