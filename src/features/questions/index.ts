import { questionApi } from "../../api/questions.ts";
import { serve } from "../../api/server.ts";
import { unlessChanged, withVersion } from "../../api/versions.ts";
import { agentFor } from "../../model/caller.ts";
import { jobQueue } from "../../storage/jobs.ts";
import type { Feature } from "../feature.ts";
import { questionAsker } from "./ask.ts";
import { questionsCommand } from "./command.ts";
import { ledgerStore } from "./ledger.ts";
import { type QuestionStores, readQuestions, saveQuestions, viewQuestions } from "./settings.ts";

export const questions = {
  stores: (engine) => ({
    questionLedger: ledgerStore(engine),
    questionQueue: jobQueue("question", engine.writer, engine.reader),
  }),
  routes: (app, { store }) =>
    serve(app, questionApi, {
      "GET /v1/agents/:agent/questions": async ({ caller, params }, reply) => {
        const agent = agentFor(caller, params.agent);
        withVersion(reply, await readQuestions(store, agent));
        return viewQuestions(store, agent);
      },
      "PUT /v1/agents/:agent/questions": ({ caller, params: { agent }, body }, reply) =>
        unlessChanged(
          reply,
          () => readQuestions(store, agent),
          () => saveQuestions(store, agent, body, caller.name).then(() => viewQuestions(store, agent)),
        ),
    }),
  commands: [questionsCommand],
  jobs: ({ store, log }) => [questionAsker(store, log)],
} satisfies Feature<QuestionStores, Pick<QuestionStores, "questionLedger" | "questionQueue">>;
