import type { Feature } from "../feature.ts";
import { connectCommand } from "./commands/connect.ts";
import { disconnectCommand } from "./commands/disconnect.ts";

export const connect = { commands: [connectCommand, disconnectCommand] } satisfies Feature;

export { HOST_NAMES, homeOption } from "./home.ts";
export { connectedHome, findHomes } from "./hosts.ts";
export { editJson5, parseJson5 } from "./json5-edit.ts";
export { defaultAgentName, homeAt } from "./openclaw/home.ts";
export { PLUGINS } from "./plugins.ts";
export { describeRecorder, type RecorderStatus, recorderSettings, recorderStatuses } from "./recorder.ts";
