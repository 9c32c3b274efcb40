import { byScenario, type Reply, type Script, textOf } from "../support/model-server.ts";
import type { Program } from "./programs.ts";

/** Words that no program or prompt of a vendor's has. The command prints OUTPUT without holding it. */
export const [ASKED, OUTPUT, ANSWER] = ["quokka", "wombat", "The numbat is broken."];
export const promptFor = (scenario: string): string => `Check the ${ASKED} by scenario:${scenario}`;

const ASIDE = JSON.stringify({ title: "A title", complexity_reasoning: "Easy.", complexity_score: 10 });

/** A call that offers no tools is one at the side, for a title or a router. */
export function scriptFor({ shell, delegate, report = (text) => ({ text }) }: Program): Script {
  const run = (command: string): Reply => ({ calls: [shell(command)] });
  const scenarios = (last: string) => ({
    plain: [run("echo fine"), run("sh -c 'printf wom; echo bat; exit 3'"), { text: ANSWER }],
    "sub-agent": [...delegate("Follow scenario:helper", last), { text: ANSWER }],
    helper: [run("sh -c 'exit 3'"), report("It exits 3.")],
    denied: [run("touch made"), { text: ANSWER }],
    blocked: [run("rmdir gone"), { text: ANSWER }],
    "bad-request": [{ status: 400, message: "The model refuses this request." }],
  });
  return (request) => {
    const last = request.messages.slice(-1).map(textOf).join();
    return request.tools?.length ? byScenario(scenarios(last))(request) : { text: ASIDE };
  };
}
