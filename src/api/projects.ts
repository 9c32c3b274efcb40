import { z } from "zod";
import { PROJECT_NAME, PROJECT_NAME_RULE } from "../model/projects.ts";
import { contract, listOf, type RoutesOf } from "./contract.ts";

export const MAX_PROJECTS = 1000;

export const NewProject = z.strictObject({ name: z.string().regex(PROJECT_NAME, `must be ${PROJECT_NAME_RULE}`) });

export const Project = z
  .object({ name: z.string(), created_at: z.string().nullable().describe("Null for `default`, which is always there") })
  .meta({ id: "Project" });
export type Project = z.infer<typeof Project>;

export const projectsApi = contract("projects", {
  "GET /v1/projects": { access: "operator", role: "owner", summary: "Every project", response: listOf(Project) },
  "POST /v1/projects": {
    access: "operator",
    role: "owner",
    summary: "Make an empty project",
    description: "Its keys reach it at the usual paths. A signed-in person puts `/projects/NAME` before them.",
    body: NewProject,
    response: Project,
    status: 201,
  },
  "DELETE /v1/projects/:name": {
    access: "operator",
    role: "owner",
    summary: "Delete a project for good, with its data, keys and roles",
    params: NewProject,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof projectsApi> {}
}
