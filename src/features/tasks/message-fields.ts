// The fields of a task that hold structure. In a cell they are JSON.
import { z } from "zod";
import { readMessages } from "../../analysis/content/messages.ts";
import { historyFrom, MAX_HISTORY_LENGTH } from "../../analysis/history.ts";
import { HistoryMessage } from "../../api/messages.ts";
import { asObject, parseEmbedded } from "../../lib/json.ts";
import { MAX_CHECKS } from "../../model/tasks.ts";

const isWithin =
  (length: number) =>
  (value: unknown): boolean =>
    JSON.stringify(value).length <= length;

const Call = z.preprocess(
  (value) => (typeof value === "string" ? { name: value } : (asObject(asObject(value)?.function) ?? value)),
  z.strictObject({
    name: z.string("must name a tool").trim().min(1).max(256),
    arguments: z.preprocess(parseEmbedded, z.record(z.string(), z.unknown(), "must be a JSON object")).default({}),
    mentions: z.array(z.coerce.string().trim().toLowerCase()).max(MAX_CHECKS).optional(),
  }),
);

export const Calls = z
  .preprocess(
    (value) => (asObject(parseEmbedded(value)) ? [parseEmbedded(value)] : parseEmbedded(value)),
    z
      .array(Call, 'must be a JSON list such as [{"name": "refund", "arguments": {"order": "1182"}}]')
      .max(MAX_CHECKS, `has more than ${MAX_CHECKS} items`),
  )
  .refine(isWithin(MAX_HISTORY_LENGTH), `is longer than ${MAX_HISTORY_LENGTH} characters`);

/** Messages in any form that spans may have. Calls are numbered anew, so that each has its reply. */
export const History = z
  .preprocess(parseEmbedded, z.array(z.unknown(), "must be a JSON list of messages, each with a role and content"))
  .refine(isWithin(MAX_HISTORY_LENGTH), `is longer than ${MAX_HISTORY_LENGTH} characters`)
  .transform((items, context) => {
    const messages = items.map((item) => readMessages(item) ?? []);
    const roles: string[] = [...HistoryMessage.shape.role.options, "system"];
    const wrong = messages.findIndex(([message]) => !roles.includes(message?.role ?? ""));
    if (wrong >= 0) context.addIssue(`message ${wrong + 1} needs the role user, assistant or tool`);
    return historyFrom(messages.flat());
  });
