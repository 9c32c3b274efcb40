import type { Store } from "../../app/store.ts";
import type { Feature } from "../feature.ts";
import { connectCommand } from "./commands/connect.ts";
import { disconnectCommand } from "./commands/disconnect.ts";

export const connect: Feature<Store> = {
  commands: [connectCommand, disconnectCommand],
};

export { connectCommand } from "./commands/connect.ts";
export { disconnectCommand } from "./commands/disconnect.ts";
export { HostConfig } from "./openclaw/config.ts";
export { defaultAgentName, findHomes, homeAt, homeOption } from "./openclaw/home.ts";
export { editJson5, parseJson5 } from "./openclaw/json5-edit.ts";
export { memoryNotes } from "./openclaw/memory-notes.ts";
export { PLUGINS, RECORDER } from "./openclaw/plugins.ts";
export {
  connectedHome,
  describeRecorder,
  type RecorderStatus,
  recorderSettings,
  recorderStatuses,
} from "./openclaw/recorder.ts";
