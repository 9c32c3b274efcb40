import { Argument, type Command } from "commander";
import { print } from "../../../lib/terminal/output.ts";
import { type ApiOptions, withOperatorOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";

export function addPolicyCommand(command: Command, cli: Cli): void {
  withOperatorOptions(command.command("second-person"))
    .description("show or set whether an approver must not be the proposer; a change needs a sign-in")
    .addArgument(new Argument("[state]").choices(["on", "off"]))
    .action(async (state: string | undefined, options: ApiOptions) => {
      const body = { second_person: state === "on" };
      const policy = await (state
        ? cli.asOperator(options, (api) => api.call("PUT /v1/approval-policy", { body }))
        : cli.api(options, (api) => api.call("GET /v1/approval-policy")));
      print(options, policy, ({ second_person }) =>
        second_person ? "A release needs an approver who did not propose it." : "Any admin may approve any release.",
      );
    });
}
