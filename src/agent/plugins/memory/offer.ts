import { asObject } from "../../../lib/json.ts";
import { messageOf } from "../../../lib/text.ts";
import { ROLLOUT_SESSION } from "../../../model/rollout.ts";
import type { HostTool, ToolContext } from "./host.ts";
import type { Settings } from "./settings.ts";
import { shared } from "./shared.ts";
import type { Call, Tool } from "./tools.ts";
import { userOf } from "./user.ts";

const SESSION_WITHOUT_USER = new RegExp(`^agent:[^:]+:(subagent:|acp:|cron:|${ROLLOUT_SESSION})`, "i");

function callIn({ sessionKey, messageChannel, requesterSenderId }: ToolContext, { singleUser }: Settings): Call {
  const turn = shared.turns.get(sessionKey);
  if (!turn) throw new Error("Memory works only in a turn that a user started.");
  const user = userOf({ sessionKey, channel: messageChannel, sender: requesterSenderId }, singleUser);
  if (typeof user === "string") return { turn, user, requireUser: () => user };
  return {
    turn,
    requireUser() {
      throw new Error(`Nothing personal is stored or recalled here: ${user.message}.`);
    },
  };
}

/** The tool for one session, unless no user of the agent speaks there. */
export function offer(name: string, tool: Tool, settings: Settings, context: ToolContext): HostTool | null {
  if (context.agentId !== settings.hostAgent || SESSION_WITHOUT_USER.test(context.sessionKey ?? "")) return null;
  const { description, properties, required } = tool;
  return {
    name,
    label: name,
    description,
    parameters: { type: "object", properties, required },
    // Otherwise Tool Search hides it, and the model would not know to pass on a correction.
    catalogMode: "direct-only",
    async execute(_callId, parameters) {
      try {
        const text = await tool.run(asObject(parameters) ?? {}, callIn(context, settings));
        return { content: [{ type: "text", text }], details: { status: "ok" } };
      } catch (error) {
        const text = messageOf(error);
        return { content: [{ type: "text", text }], details: { status: "error", error: text } };
      }
    },
  };
}
