// How a project is named: by people, in a URL and in the environment.
import { DEFAULT_PROJECT } from "./caller.ts";

export const PROJECT_NAME = /^[a-z0-9][a-z0-9_-]{0,39}$/;
export const PROJECT_NAME_RULE = "1 to 40 lower-case letters, digits, - and _, starting with a letter or digit";

/** What stands before the path of every page and route of a project. */
export const projectPrefix = (project: string): string => (project === DEFAULT_PROJECT ? "" : `/projects/${project}`);

/** A service's address, which may end in a project's prefix, as the service's own and that project. */
export function splitProjectUrl(url: string): { service: string; project?: string } {
  const [, service = url, project] = /^(.*)\/projects\/([\w-]+)(?:\/v1\/traces)?\/?$/.exec(url) ?? [];
  return { service, project };
}

/** The project that a path names, if any, and the rest of the path with its query. */
export function splitProjectPath(path: string): { project?: string; rest: string } {
  const [, project, rest = ""] = /^\/projects\/([\w-]{1,40})(?:\/|(?=\?)|$)(.*)/s.exec(path) ?? [];
  return project ? { project, rest: `/${rest}` } : { rest: path };
}

/** An admin chooses where a model's key is sent, so each project has variables of its own. */
export const projectVariable = (variable: string, project: string): string =>
  project === DEFAULT_PROJECT ? variable : `${variable}_${project.toUpperCase().replaceAll("-", "_")}`;

/** A key ends in its project, so that its holder can keep projects apart without asking. Those of `default` do not. */
export const keySuffix = (project: string): string => (project === DEFAULT_PROJECT ? "" : `.${project}`);

export const projectInKey = (key: unknown): string | undefined => /\bswk_[\w-]+\.([\w-]+)$/.exec(String(key))?.[1];
