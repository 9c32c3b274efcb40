// The project is in the address, and changes only with a fresh page. So tabs and caches cannot mix two projects.
import { DEFAULT_PROJECT } from "../../model/caller.ts";
import { projectPrefix, splitProjectPath } from "../../model/projects.ts";

const named = splitProjectPath(location.pathname).project;

export const PROJECT = named ?? DEFAULT_PROJECT;
/** What stands before the path of each page and request of this tab. */
export const PREFIX = named ? `/projects/${named}` : "";
/** For the commands that a page suggests. */
export const PROJECT_FLAG = PROJECT === DEFAULT_PROJECT ? "" : ` --project ${PROJECT}`;

export const homeOf = (project: string): string => `${projectPrefix(project)}/`;
