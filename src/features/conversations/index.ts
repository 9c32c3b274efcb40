import type { Feature } from "../feature.ts";
import type { TurnNeeds } from "../turns/index.ts";
import { conversationsCommand } from "./command.ts";
import { conversationRoutes } from "./routes.ts";

export const conversations = {
  routes: conversationRoutes,
  commands: [conversationsCommand],
} satisfies Feature<TurnNeeds>;

export { describeChatTurn } from "./command.ts";
export { chatTurn } from "./conversations.ts";
