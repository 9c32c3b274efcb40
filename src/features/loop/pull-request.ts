import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Arm } from "../../api/campaigns.ts";
import { verdictLabel } from "../../api/release-text.ts";
import type { GateReport } from "../../api/verdicts.ts";
import { Refusal } from "../../lib/errors.ts";
import { hashOf } from "../../model/hash.ts";

export interface PullRequestOptions {
  /** `owner/name` on the host that `gh` is signed in to. */
  repo: string;
  agent: string;
  candidate: Arm;
  report: GateReport | null;
  /** Without this nothing is run, and the result only says what would be sent. */
  open?: boolean;
}

export interface PullRequest {
  repo: string;
  branch: string;
  path: string;
  content: string;
  title: string;
  body: string;
  /** Null for a dry run. */
  url: string | null;
}

/** Indented, recorded text is a code block: it can mention nobody and link to nothing. */
const quoted = (text: string): string => text.replace(/^/gm, "    ");

function describe({ repo, agent, candidate, report }: PullRequestOptions): PullRequest {
  const slug = agent.replace(/[^\w-]+/g, "-");
  const findings =
    report?.gates.map(({ name, status, summary }) => `${name} (${status}): ${summary}`).join("\n") ??
    "No gate has run.";
  const verdict = report ? verdictLabel(report) : "not evaluated";
  const parts = [
    `Verdict: **${verdict}**. Merging this activates nothing: an operator approves the release in Spanwheel.`,
    quoted(findings),
  ];
  if (candidate.prompt)
    parts.push(`Prompt (${candidate.prompt.mode}):`, quoted(candidate.prompt.text.slice(0, 30_000)));
  return {
    repo,
    branch: `spanwheel/${slug}-${hashOf(candidate).slice(0, 12)}`,
    path: `spanwheel/${slug}.json`,
    content: `${JSON.stringify({ agent, ...candidate }, null, 2)}\n`,
    title: `Candidate release for ${slug} (${verdict})`,
    body: parts.join("\n\n"),
    url: null,
  };
}

/** Bodies go through standard input and no shell is involved, so a prompt is never read as an argument. */
async function api<T>(method: string, path: string, body?: object): Promise<T> {
  const call = promisify(execFile)("gh", ["api", "--method", method, path, ...(body ? ["--input", "-"] : [])], {
    timeout: 60_000,
  });
  call.child.stdin?.on("error", () => {}).end(body && JSON.stringify(body));
  const { stdout } = await call.catch((error: NodeJS.ErrnoException & { stderr?: string }) => {
    throw new Error(
      error.code === "ENOENT"
        ? "opening a pull request needs GitHub's `gh` command"
        : `${method} ${path}: ${error.stderr?.trim()}`,
    );
  });
  return JSON.parse(stdout);
}

/** Proposes a candidate's content as one file on a new branch. It needs no checkout. */
export async function pullRequest(options: PullRequestOptions): Promise<PullRequest> {
  if (!/^\w[\w-]*\/(?!\.+$)[\w.-]+$/.test(options.repo))
    throw new Refusal("invalid", "give the repository as owner/name");
  const planned = describe(options);
  if (!options.open) return planned;
  const { branch, path, content, title, body } = planned;
  const repo = `repos/${options.repo}`;
  const { default_branch: base } = await api<{ default_branch: string }>("GET", repo);
  const { commit: head } = await api<{ commit: { sha: string; commit: { tree: { sha: string } } } }>(
    "GET",
    `${repo}/branches/${base}`,
  );
  const files = [{ path, mode: "100644", type: "blob", content }];
  const tree = await api<{ sha: string }>("POST", `${repo}/git/trees`, {
    base_tree: head.commit.tree.sha,
    tree: files,
  });
  const commit = await api<{ sha: string }>("POST", `${repo}/git/commits`, {
    message: title,
    tree: tree.sha,
    parents: [head.sha],
  });
  await api("POST", `${repo}/git/refs`, { ref: `refs/heads/${branch}`, sha: commit.sha });
  const { html_url } = await api<{ html_url: string }>("POST", `${repo}/pulls`, { title, body, head: branch, base });
  return { ...planned, url: html_url };
}
