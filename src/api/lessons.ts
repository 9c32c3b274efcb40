import { z } from "zod";
import { Label } from "../model/fields.ts";
import {
  LESSON_KINDS,
  LESSON_STATUSES,
  MAX_LESSON_LENGTH,
  MAX_SITUATION_LENGTH,
  MAX_SKILL_LENGTH,
  MAX_SKILL_NAME_LENGTH,
  skillNameOf,
} from "../model/memory.ts";
import { contract, listOf, pageOf, type RoutesOf } from "./contract.ts";
import { AgentParams, IdParams, KeyCursor, Limit, query } from "./parameters.ts";
import { RankerView } from "./rankers.ts";

/** Free text that people read and any database takes. */
export const prose = (most: number): z.ZodString =>
  z
    .string()
    .max(most)
    .refine((text) => text.trim() !== "", "must not be blank")
    .refine((text) => text.isWellFormed() && !text.includes("\0"), "must be well-formed text without NUL");

const text = z.string().nullable();

export const ServedLesson = z
  .object({
    id: z.string(),
    agent: z.string().describe("The agent whose release holds it"),
    kind: z.enum(LESSON_KINDS),
    name: text.describe("Only skills have one"),
    situation: text.describe("When it applies"),
    content: z.string(),
  })
  .meta({ id: "ServedLesson" });
export type ServedLesson = z.infer<typeof ServedLesson>;

/** Its text never changes, since releases name it by id. A rewording is a new lesson that replaces it. */
const Lesson = ServedLesson.extend({
  status: z.enum(LESSON_STATUSES).describe("Only the activation of a release makes it served, or retired afterwards"),
  source: z.enum(["correction", "reflection", "manual"]),
  replaced_by: text,
  created_at: z.string(),
  created_by: z.string(),
});
export type Lesson = z.infer<typeof Lesson>;

const LessonCounts = z.object({
  turns: z.int().describe("Turns that recalled or viewed it. One without a reward is neither helpful nor harmful"),
  helpful: z.int(),
  harmful: z.int(),
});
export type LessonCounts = z.infer<typeof LessonCounts>;

const LessonView = Lesson.extend({
  ...LessonCounts.shape,
  evidence_count: z.int(),
  should_retire: z.boolean().describe("It is served, and its turns are clearly more often harmful than helpful"),
  by_agent: z.array(LessonCounts.extend({ agent: z.string() })),
}).meta({ id: "Lesson" });
export type LessonView = z.infer<typeof LessonView>;

/** Where something was said. It is erased with any of these. */
export const Origin = z.object({ user_id: text, conversation_id: text, run_id: text, trace_id: text });
export type Origin = z.infer<typeof Origin>;

/** Holds no text, so that it can outlive the turn. */
const EvidenceLink = Origin.extend({
  id: z.string().describe("Of the feedback or, for a failure that nobody remarked on, of the turn"),
  type: z.enum(["correction", "low_score", "failure"]),
  trajectory_id: text,
  at: z.string(),
  is_source: z
    .boolean()
    .describe("The lesson was written from this, and may quote it. Later evidence only supports it"),
});
export type EvidenceLink = z.infer<typeof EvidenceLink>;

const LessonDetail = LessonView.extend({ evidence: z.array(EvidenceLink).describe("The newest hundred") }).meta({
  id: "LessonDetail",
});
export type LessonDetail = z.infer<typeof LessonDetail>;

const Withdrawal = z.object({ id: z.string(), how: z.enum(["dismissed", "reworded", "erased"]) });
export type Withdrawal = z.infer<typeof Withdrawal>;

export const LessonDifference = z
  .object({
    total: z.int().describe("How many the second release serves"),
    added: z.array(ServedLesson),
    removed: z.array(ServedLesson),
    erased: z.array(z.string()).describe("The ids in either release whose text is gone"),
    withdrawn: z.array(Withdrawal).describe("Added lessons that a person has since turned away from"),
    ranker: RankerView.nullable().describe("The second release's"),
    ended_ranker: z.string().nullable().describe("The id of the first release's, unless the second keeps it"),
    keeps_ranker: z.boolean().describe("Both have the same one, or none"),
  })
  .meta({ id: "LessonDifference" });
export type LessonDifference = z.infer<typeof LessonDifference>;

const LessonInput = z
  .strictObject({
    content: prose(MAX_SKILL_LENGTH).trim().describe(`Up to ${MAX_LESSON_LENGTH} characters, unless it is a skill`),
    situation: prose(MAX_SITUATION_LENGTH).trim().nullish().describe("When it applies, in the words of a request"),
    name: prose(MAX_SKILL_NAME_LENGTH)
      .transform(skillNameOf)
      .refine(Boolean, "must hold a letter or a digit")
      .nullish()
      .describe("Makes it a skill"),
    replaces: prose(100).nullish().describe("The lesson that this rewords"),
  })
  .refine(({ name, content }) => name || content.length <= MAX_LESSON_LENGTH, {
    path: ["content"],
    message: `a lesson has at most ${MAX_LESSON_LENGTH} characters; give it a name to make it a skill`,
  });
export type LessonInput = z.infer<typeof LessonInput>;

const ReleaseId = Label.optional().describe("A release's id; left out for the agent without a release");
const ofAgent = { access: "read", params: AgentParams } as const;
const changing = { access: "manage", params: IdParams, response: LessonDetail } as const;

export const lessonApi = contract("lessons", {
  "GET /v1/agents/:agent/lessons": {
    ...ofAgent,
    summary: "Lessons and skills, newest first",
    query: query({
      status: z.enum(LESSON_STATUSES).optional(),
      kind: z.enum(LESSON_KINDS).optional(),
      limit: Limit,
      cursor: KeyCursor,
    }),
    response: pageOf(LessonView).extend({ totals: z.record(z.enum(LESSON_STATUSES), z.int()) }),
  },
  "GET /v1/agents/:agent/lessons/harmful": {
    ...ofAgent,
    summary: "Served lessons whose turns are clearly more often harmful than helpful",
    response: listOf(LessonView),
  },
  "GET /v1/agents/:agent/lessons/changes": {
    ...ofAgent,
    summary: "The lessons that a move from one release to another adds and removes",
    query: query({ from: ReleaseId, to: ReleaseId }),
    response: LessonDifference,
  },
  "POST /v1/agents/:agent/lessons": {
    ...changing,
    summary: "Propose a lesson or skill, or a rewording of one",
    description: "The status is 200 when it was merged into one that says the same.",
    params: AgentParams,
    body: LessonInput,
    status: 201,
  },
  "GET /v1/lessons/:id": { ...changing, access: "read", summary: "One lesson, with its evidence" },
  "POST /v1/lessons/:id/dismiss": { ...changing, summary: "Turn a lesson down, and its repeats with it" },
  "POST /v1/lessons/:id/restore": { ...changing, summary: "Propose a lesson again" },
  "DELETE /v1/lessons/:id": { access: "manage", summary: "Erase a lesson that is not being served", params: IdParams },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof lessonApi> {}
}
