import { Command } from "commander";
import type { Cli } from "../../feature.ts";
import { CODING_AGENT_IDS } from "../coding-agents/agents.ts";
import { addCodingAgentCommand } from "./connect-coding-agent.ts";
import { addDshCommand } from "./connect-dsh.ts";
import { addOpenClawCommand } from "./connect-openclaw.ts";

export function connectCommand(cli: Cli): Command {
  const command = new Command("connect").description("start recording an agent");
  addOpenClawCommand(cli, command);
  addDshCommand(cli, command);
  for (const id of CODING_AGENT_IDS) addCodingAgentCommand(cli, command, id);
  return command;
}
