// Plans the changes that make a coding agent export to the service.
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../../../lib/errors.ts";
import { writeAtomically } from "../../../lib/files.ts";
import { asText } from "../../../lib/json.ts";
import { shellWord } from "../../../lib/terminal/shell-word.ts";
import { policyOf } from "../../../model/content-policy.ts";
import { maskSecrets } from "../../../model/secrets.ts";
import type { Change } from "../changes.ts";
import { type Note, recordingNotes } from "../connect-notes.ts";
import { type Delivery, planKey } from "../connection.ts";
import type { KeyHolder } from "../plugin-keys.ts";
import { CODING_AGENTS, type CodingAgent, type CodingAgentId, type Export } from "./agents.ts";
import { cannotDrop, isKnownAt, planDropping, planKeeping, policiesOf } from "./dropping.ts";
import { type AgentHome, diffOf, type Receipt, receiptPath, saving, variablesPath, withoutOurs } from "./home.ts";
import { editSettings, readSettings } from "./settings-text.ts";

export interface AgentConnection extends Delivery {
  id: CodingAgentId;
  home: AgentHome;
  url: string;
  replace?: boolean;
}

export interface AgentPlan {
  changes: Change[];
  /** Both are asked once the changes are made. */
  diff(): string;
  notes(): Promise<Note[]>;
}

export const keyHolder = (id: CodingAgentId): KeyHolder => ({ id, scope: "ingest" });

const baseOf = (endpoint: string): string => endpoint.replace(/\/(v1\/(logs|traces)\/?)?$/, "");

function assertFree({ id, home, url, replace }: AgentConnection): void {
  const { title, overrides, destinations } = CODING_AGENTS[id];
  const override = overrides.find((name) => process.env[name] && baseOf(process.env[name]) !== url);
  if (override)
    throw new Refusal(
      "conflict",
      `${override} is set and wins over ${title}'s settings, so its turns and key would go there. Unset it first.`,
    );
  const other = destinations(readSettings(home.path, home.text ?? ""))
    .flatMap((destination) => asText(destination) ?? [])
    .find((endpoint) => ![url, home.receipt?.endpoint].includes(baseOf(endpoint)));
  if (other === undefined || replace) return;
  throw new Refusal(
    "conflict",
    `${title} already exports to ${maskSecrets(other)}, and connecting would end that. ` +
      "Send to both through a Collector, or pass --replace, which `disconnect` undoes.",
  );
}

function variablesText({ variables }: CodingAgent, wanted: Export): string {
  return Object.entries(variables?.(wanted) ?? {})
    .flatMap(([name, value]) => (value === undefined ? [] : `export ${name}=${shellWord(value)}\n`))
    .join("");
}

/** In a subshell, since these variables would also turn other programs' exports to this agent's key. */
const startNote = ({ id, home }: AgentConnection): string =>
  `${CODING_AGENTS[id].title} takes its endpoint only from its environment. Add this line to your shell's profile: ` +
  `${id}() ( f=${shellWord(variablesPath(home.folder))}; [ -f "$f" ] && . "$f"; command ${id} "$@" )`;

/** Fails before the agent is told to send, and takes back a key that was made for nothing. */
async function assertServiceDrops(connection: AgentConnection, key: string): Promise<void> {
  const { id, home, url, keys, choices } = connection;
  if ((await isKnownAt(url, key)) !== false) return;
  if (key !== home.receipt?.key)
    for (const { make } of keys.revocation(await keys.find(key), keyHolder(id))) await make();
  throw cannotDrop(CODING_AGENTS[id].title, choices.agent, `the one at ${url} does not use ${keys.place}`);
}

export async function planAgent(connection: AgentConnection): Promise<AgentPlan> {
  const { id, home, url, keys, choices } = connection;
  const [agent, { path, receipt: earlier, text: present = "" }] = [CODING_AGENTS[id], home];
  assertFree(connection);

  const wanted: Export = { url, content: choices.content, key: undefined };
  const keyPlan = await planKey(connection, keyHolder(id), earlier ?? {}, (key) => {
    wanted.key = asText(key);
  });
  const isKeyNew = keyPlan.beforeSaving.length > 0;
  // A key that is bound to the agent is what brings every record under its policy.
  const isBound = isKeyNew || (await keys.find(wanted.key))?.agent === choices.agent;
  const mustDrop = !choices.content && agent.leaksContent;
  if (mustDrop && !isBound)
    throw cannotDrop(agent.title, choices.agent, `${keys.place} has bound no key of this home to ${choices.agent}`);
  const dropping = !choices.content && isBound ? await planDropping(keys, choices.agent, agent.services) : undefined;
  const isSameAgent = earlier?.agent === choices.agent;
  const keeping = dropping && isSameAgent ? [] : await planKeeping(keys, earlier, await keys.find(earlier?.key));

  const text = (): string => editSettings(path, present, agent.edits(wanted, readSettings(path, present)));
  const receipt = (): Receipt => ({
    agent: choices.agent,
    content: choices.content,
    endpoint: url,
    key: wanted.key,
    version: 1,
    file: home.file,
    before: withoutOurs(home).text,
    after: text(),
    mode: earlier ? earlier.mode : home.mode,
    policy: dropping?.before ?? (isSameAgent && keeping.length === 0 ? earlier.policy : undefined),
  });
  const choicesIn = (one?: Receipt): unknown[] => [one?.agent, one?.content, one?.endpoint, one?.key, one?.policy];
  const isEdited = text() !== present;
  const lacksVariables = agent.variables !== undefined && !existsSync(variablesPath(home.folder));
  const isChanged = isEdited || lacksVariables || !isDeepStrictEqual(choicesIn(receipt()), choicesIn(earlier));
  const writing = (file: string, what: string, content: () => string): Change[] =>
    isChanged ? [{ what: `keep ${what} in ${file}`, make: () => writeAtomically(file, content()) }] : [];
  const check = (): Promise<void> => assertServiceDrops(connection, String(wanted.key));

  const changes = [
    ...keyPlan.beforeSaving,
    ...(mustDrop && isChanged ? [{ what: `check that ${url}, if it answers, knows the key`, make: check }] : []),
    ...writing(receiptPath(id, home.folder), "what `disconnect` needs", () => JSON.stringify(receipt())),
    ...(dropping?.changes ?? []),
    ...(agent.variables
      ? writing(variablesPath(home.folder), "the variables", () => variablesText(agent, wanted))
      : []),
    ...(isEdited ? saving(home, text) : []),
    ...keyPlan.afterSaving,
    ...keeping,
  ];
  const notes = async (): Promise<Note[]> => [
    ...(await recordingNotes(connection, id, wanted.key)),
    !isBound && `Turns get the name ${choices.agent} only from a key that is bound to that agent.`,
    choices.content &&
      keeping.length === 0 &&
      policyOf(await policiesOf(keys), choices.agent).content === "drop" &&
      `The service drops the content of ${choices.agent}. To keep it: spanwheel content set ${choices.agent} --keep`,
    agent.variables && startNote(connection),
  ];
  return { changes, diff: () => diffOf(home, text()), notes };
}
