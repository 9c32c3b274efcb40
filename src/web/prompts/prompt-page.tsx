import { keepPreviousData } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Prompt } from "../../api/prompts.ts";
import { useRoute } from "../api/queries.ts";
import { Filter } from "../components/filters.tsx";
import type { Choices } from "../components/form.tsx";
import { Card, Page } from "../components/layout.tsx";
import { PromptLink, TurnLink } from "../components/links.tsx";
import { Loaded } from "../components/states.tsx";
import { Code, NotCaptured } from "../components/text.tsx";
import { TextDiff } from "../components/text-diff.tsx";
import { shortHash } from "../lib/format.ts";
import { type Slice, sliceOf } from "../lib/slice.ts";
import { formatMinute } from "../lib/time.ts";
import { useUrlState, withParams } from "../lib/url.ts";
import { Comparison } from "../slices/comparison.tsx";
import { VersionTable } from "./version-table.tsx";

const MOST_OFFERED = 200;

function Against({ prompt: { agent, prompt_hash } }: { prompt: Prompt }): ReactNode {
  const versions = useRoute("GET /v1/prompts", { query: { agent, limit: MOST_OFFERED } }).data?.items ?? [];
  const others: Choices = versions
    .filter((other) => other.prompt_hash !== prompt_hash)
    .map((other) => [other.prompt_hash, `${shortHash(other.prompt_hash)}, from ${formatMinute(other.first_at)}`]);
  return (
    others.length > 0 && <Filter name="against" label="Compare with" any="The previous version" choices={others} />
  );
}

function Changes({
  prompt: { agent, prompt_hash, text, against },
  slice,
}: {
  prompt: Prompt;
  slice: Slice;
}): ReactNode {
  if (!against) return <p className="muted">No version of this agent's prompt was recorded before this one.</p>;
  const other = shortHash(against.prompt_hash);
  const open = (
    <PromptLink id={against.prompt_hash} agent={agent}>
      Open that version
    </PromptLink>
  );
  return (
    <>
      <Card title={`Changes from ${other}`} actions={open}>
        {text === null || against.text === null ? (
          <p className="muted">A diff needs both texts, and one was not captured.</p>
        ) : (
          <TextDiff name="System prompt" before={against.text} after={text} />
        )}
      </Card>
      <Card title={`Results against ${other}`} flush>
        <Comparison
          slice={slice}
          by="prompt_hash"
          keys={[against.prompt_hash, prompt_hash]}
          headers={["That version", "This version"]}
        />
      </Card>
    </>
  );
}

function Version({ prompt }: { prompt: Prompt }): ReactNode {
  const { agent, prompt_hash, text, trajectory_id } = prompt;
  const slice = sliceOf({ agent }, "all");
  return (
    <>
      <Card flush>
        <Loaded query={useRoute("GET /v1/prompts", { query: { agent, prompt_hash } })}>
          {({ items }) => <VersionTable versions={items} slice={slice} />}
        </Loaded>
      </Card>
      <Changes prompt={prompt} slice={slice} />
      <Card title="Text" actions={<TurnLink id={trajectory_id}>The turn that sent it</TurnLink>}>
        {text === null ? <NotCaptured /> : <Code value={text} name="system prompt" />}
      </Card>
    </>
  );
}

export function PromptPage({ id }: { id: string }): ReactNode {
  const { agent, against } = useUrlState().params;
  const input = { params: { prompt_hash: id }, query: { agent, against } };
  const found = useRoute("GET /v1/prompts/:prompt_hash", input, { placeholderData: keepPreviousData });
  return (
    <Page
      title={`Prompt ${shortHash(id)}`}
      parent={{ label: "Prompts", to: withParams("/prompts", { agent }) }}
      actions={found.data && <Against prompt={found.data} />}
    >
      <Loaded query={found}>{(prompt) => <Version prompt={prompt} />}</Loaded>
    </Page>
  );
}
