import { type ReactNode, useEffect } from "react";
import { Doorway } from "../access/doorway.tsx";
import { signOut } from "../api/client.ts";
import { useSession } from "../api/queries.ts";
import { choicesOf, Select } from "../components/form.tsx";
import { homeOf, PREFIX, PROJECT } from "../lib/project.ts";

/** Someone who has only `default` is shown nothing of projects. */
export const useHasProjects = (): boolean => (useSession().data?.projects.length ?? 0) > 1 || Boolean(PREFIX);

export function ProjectPicker(): ReactNode {
  const projects = useSession().data?.projects ?? [];
  if (!useHasProjects()) return null;
  return (
    <Select
      label="Project"
      choices={choicesOf(projects)}
      value={PROJECT}
      onChange={({ target }) => location.assign(homeOf(target.value))}
    />
  );
}

/** For a person who has no role here. If the address names no project, their first one opens. */
export function OtherProjects({ projects }: { projects: string[] }): ReactNode {
  const instead = PREFIX ? undefined : projects[0];
  useEffect(() => {
    if (instead) location.replace(homeOf(instead));
  }, [instead]);
  if (instead) return null;
  return (
    <Doorway title="Not one of your projects">
      <p>
        There is no project <code>{PROJECT}</code>, or you have no role in it.
      </p>
      {projects.map((name) => (
        <a key={name} href={homeOf(name)}>
          Go to {name}
        </a>
      ))}
      <button type="button" className="button" onClick={signOut}>
        Sign out
      </button>
    </Doorway>
  );
}
