import type { Feature } from "../feature.ts";
import { connectCommand } from "./commands/connect.ts";
import { disconnectCommand } from "./commands/disconnect.ts";

export const connect = { commands: [connectCommand, disconnectCommand] } satisfies Feature;

export { defaultAgentName, findHomes, homeAt, homeOption } from "./openclaw/home.ts";
export { editJson5, parseJson5 } from "./openclaw/json5-edit.ts";
export { PLUGINS } from "./openclaw/plugins.ts";
export {
  connectedHome,
  describeRecorder,
  type RecorderStatus,
  recorderSettings,
  recorderStatuses,
} from "./openclaw/recorder.ts";
