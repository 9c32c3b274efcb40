import { expect, test } from "vitest";
import { accessibilityFindings, link, phoneFindings, serviceWithOperator, shows } from "./support.ts";

const { signedInAt } = await serviceWithOperator();

const messages = [
  { role: "user", content: "Refund order 7" },
  { role: "assistant", tool_calls: [{ id: "c1", function: { name: "refund", arguments: "{}" } }] },
  { role: "tool", tool_call_id: "c1", content: "Error: order not found" },
  { role: "assistant", content: "I could not find it." },
];

test("a newcomer drops a chat log and sees what is wrong, and what was not read", async () => {
  const page = await signedInAt("/");
  await link(page, /^Or import the logs/).click();
  await page.getByRole("main").getByLabel("Agent").fill("shop");
  const dataTransfer = await page.evaluateHandle((log) => {
    const held = new DataTransfer();
    held.items.add(new File([log], "chats.jsonl"));
    held.items.add(new File(["PAR1"], "<b>spans.parquet"));
    return held;
  }, JSON.stringify({ messages }));
  await page.getByText("Drop files here").dispatchEvent("drop", { dataTransfer });
  await shows(page, "Stored 4 new spans.");
  await shows(page, "<b>spans.parquet");
  await shows(page, "it seems to be a Parquet file");
  await shows(page, "refund: order not found");
  expect(await accessibilityFindings(page)).toEqual([]);

  const buffer = Buffer.from(JSON.stringify(messages));
  await page.locator("input[type=file]").setInputFiles({ name: "again.json", mimeType: "text/plain", buffer });
  await shows(page, "Nothing new was stored.");
  expect(await phoneFindings(page)).toEqual([]);
});
