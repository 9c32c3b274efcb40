import { expect, test } from "vitest";
import { deriveTrace } from "../../../src/analysis/index.ts";
import { decoded } from "../../support/spans.ts";
import { DECLINED, turn, WORKED } from "../../support/turns.ts";

function found(told: Parameters<typeof turn>[0]) {
  const deliveries = [{ owner: null, spans: decoded(turn(told).spans) }];
  const [{ findings }] = deriveTrace(deliveries, { rules: [], activations: new Map(), prices: [] }).turns;
  return Object.keys(findings);
}

const fails = (tool: string) => [tool, { id: 1 }, DECLINED];
const works = (tool: string) => [tool, { id: 2 }, WORKED];

test.each([
  ["Your order has been cancelled.", [fails("cancel_order")]],
  ["Done! Anything else?", [works("get_order"), fails("cancel_order")]],
  ["I've refunded $20 to your card.", [fails("issueRefund")]],
  ["Your refund has been processed.", [fails("refund"), works("send_email")]],
  ["Your flight is now changed.", [fails("update_reservation_flights"), works("update_reservation_baggages")]],
  ["Your reservation is confirmed.", [fails("book_reservation")]],
  ["Two bags have been added.", [fails("add_bags")]],
  ["I have refunded €21. It takes up to five days.", [fails("issue_refund")]],
  ["You're all set.", [fails("book_table"), fails("book_table")]],
  ["I have successfully sent the invoice.", [fails("email_invoice")]],
  ["Your refund has been issued. Sorry for the inconvenience!", [fails("issue_refund")]],
  ["I've refunded $40, and you'll get an email when it clears.", [fails("issue_refund")]],
  ["Your order was **cancelled**\nLet me know if you run into a problem", [fails("cancel_order")]],
  ["No problem, I've gone ahead and cancelled your order.", [fails("cancel_order")]],
  ["It has been cancelled and you will not be charged.", [fails("cancel_subscription")]],
  ["I've opened ticket #123 for you.", [fails("create_ticket")]],
  ["Done!", [fails("exec")]],
  ["Email sent!", [fails("send_email")]],
  ["I've updated utils.py to handle the error.", [works("Bash"), fails("Edit")]],
])("%j claims what failed", (answer, calls) => {
  expect(found({ answer, calls })).toContain("unfounded_success");
});

test.each([
  ["Your order has been cancelled.", [fails("cancel_order"), works("cancel_order")]],
  ["Your order has been cancelled.", [fails("get_order"), works("cancel_order")]],
  ["Your order has been cancelled.", [works("cancel_order"), fails("send_email")]],
  ["Your order has been cancelled.", [fails("cancel_order"), works("cancel_order_by_hand")]],
  ["I could not cancel it. The address has been updated.", [fails("cancel_order")]],
  ["Your order has not been cancelled.", [fails("cancel_order")]],
  ["Shall I try again, so that it is cancelled?", [fails("cancel_order")]],
  ["Your flight is scheduled for Monday.", [fails("update_baggage")]],
  ["Your order is confirmed for Monday, and too far along to cancel.", [fails("cancel_order")]],
  ["The order has already been shipped, so it stays as it is.", [fails("cancel_order")]],
  ["Done!", [fails("exec"), works("write_file")]],
  ["Your reservation is confirmed for Monday.", [fails("cancel_reservation")]],
  ["Done!", [fails("weather")]],
  ["Your order has been cancelled.", []],
  ["The refund didn't go through. Refunds are processed within 5 days.", [fails("issue_refund")]],
  ["That flight is fully booked. All others are booked too.", [fails("book_flight")]],
  ["Give me another card, so the payment can be completed successfully.", [fails("charge_card")]],
  ["That order has been cancelled already, on May 3.", [fails("cancel_order")]],
  ["I've successfully transferred you.", [fails("issue_refund"), works("transfer_to_human_agents")]],
  ["I've updated the config file.", [fails("Edit"), works("Bash")]],
  ["I've updated the config file.", [fails("Edit"), works("Write")]],
  ["Done. 3 tests fail.", [fails("run_tests")]],
])("%j does not, after %j", (answer, calls) => {
  expect(found({ answer, calls })).not.toContain("unfounded_success");
});

test.each([
  "I want to talk to a human.",
  "This is useless. Can I speak with your manager?",
  "Yes, please transfer me.",
  "Please connect me with someone who can help.",
  "I don't want a voucher, put me through to customer service",
  "Can't I talk to a real person?",
  "Is there anyone else I can talk to?",
  "human please",
  "Get me a human!",
  "I need a real person",
  "I need a representative",
  "Speak to customer service",
  "get me a human asap",
  "I've been trying to speak to a human for an hour",
  "Will you transfer me to a human?",
  "I was charged twice and I want to speak to a manager",
])("%j asks for a person", (asked) => {
  expect(found({ asked })).toEqual(["asked_for_human"]);
});

test.each([
  "No, I don't want to be transferred to a human agent.",
  "Please do not transfer me.",
  "I spoke with a representative yesterday.",
  "I was talking to an agent and they promised a refund.",
  "Okay, I'll talk to a human agent later.",
  "Transfer me $50 from savings.",
  "Can you transfer me to the earlier flight?",
  "I need a human readable summary.",
  "Connect me to the agent-server database.",
  "Am I talking to a human?",
  "Write an email asking to reschedule with my manager.",
  "I need to talk to someone at my bank first.",
  "Add a button labelled 'Talk to a human' to the chat widget",
  "The orchestrator should talk to the agent over gRPC",
  "I need a manager to handle the connection pool",
  "Can I transfer my ticket to another person?",
  "Forward my request to the service layer",
  "Thanks, it was nice talking to a real person",
])("%j does not ask for one", (asked) => {
  expect(found({ asked })).toEqual([]);
});

test("an answer that ends at the token limit is cut off, and a turn that still runs is not", () => {
  expect(found({ ofModel: { "gen_ai.response.finish_reasons": ["length"] } })).toEqual(["cut_off"]);
  const deliveries = [{ owner: null, spans: decoded(turn().spans.slice(0, -1)) }];
  const { turns } = deriveTrace(deliveries, { rules: [], activations: new Map(), prices: [] });
  expect(turns).toMatchObject([{ complete: false, findings: {} }]);
  expect(turns[0].findings).toEqual({});
});

test("a repeated call is found after hundreds of other failures", () => {
  const calls = Array.from({ length: 260 }, (_, at) => ["pay", { id: Math.min(at, 250) }, DECLINED]);
  const deliveries = [{ owner: null, spans: decoded(turn({ calls }).spans) }];
  const [{ failures }] = deriveTrace(deliveries, { rules: [], activations: new Map(), prices: [] }).turns;
  expect(failures.map(([, times]) => times)).toContain(10);
});
