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
