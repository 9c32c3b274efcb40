import type { ReactNode } from "react";
import { Link } from "react-router";
import type { BreakdownItem } from "../../api/slices.ts";
import { groupFilter } from "../../model/group-filter.ts";
import { isAttributeName } from "../../model/own-attributes.ts";
import { shortHash } from "../lib/format.ts";
import { labelOf, type Slice } from "../lib/slice.ts";
import { withParams } from "../lib/url.ts";

export function nameOfGroup(by: string, { key, title }: Pick<BreakdownItem, "key" | "title">): string {
  if (key === null) return `No ${isAttributeName(by) ? labelOf(by) : labelOf(by).toLowerCase()}`;
  return title ?? (by === "prompt_hash" ? shortHash(key) : key);
}

function pageOf(by: string, id: string, { query: { agent }, linkTo }: Slice): string | undefined {
  if (by === "user_id") return linkTo("/users", { id });
  if (by === "finding") return linkTo(`/findings/${id}`);
  if (by === "conversation_id") return withParams("/conversations", { id, agent });
  if (by === "prompt_hash") return withParams("/prompts", { id, agent });
  return by === "release_id" ? withParams(`/releases/${encodeURIComponent(id)}`, { agent }) : undefined;
}

/** Leads to the group's own page, or without one to its turns. */
export function GroupName({ by, group, slice }: { by: string; group: BreakdownItem; slice: Slice }): ReactNode {
  const [{ key }, name] = [group, nameOfGroup(by, group)];
  const to = (key !== null && pageOf(by, key, slice)) || slice.turns(groupFilter(by, key));
  return (
    <Link className={key === null ? "cut absent" : "cut"} title={name} to={to}>
      {name}
    </Link>
  );
}
