import type { ReactNode } from "react";
import type { ReleasePrompt } from "../../model/release-content.ts";
import { useProfile } from "../api/queries.ts";
import { Failure } from "../components/states.tsx";
import { TextDiff } from "../components/text-diff.tsx";
import { wholePrompt } from "../lib/prompts.ts";

interface Props {
  agent: string;
  /** Of the comparison between the two. */
  name: string;
  /** Null is the agent's own prompt, with nothing added. */
  from: ReleasePrompt | null;
  to: ReleasePrompt | null;
}

const AsWritten = ({ name, from, to }: Props): ReactNode =>
  (from || to) && <TextDiff name={name} before={from?.text ?? ""} after={to?.text ?? ""} />;

function AgainstOwn(props: Props): ReactNode {
  const { agent, name, from, to } = props;
  const profile = useProfile(agent);
  if (profile.isPending) return <div className="loading" role="status" aria-label="Loading" />;
  const own = profile.data?.system_prompt;
  if (!own)
    return (
      <>
        <AsWritten {...props} />
        <Failure error={profile.error} />
        {profile.data && <small>The agent's own prompt was not recorded, so there is none to compare with.</small>}
      </>
    );
  const [before, after] = [wholePrompt(own, from), wholePrompt(own, to)];
  return (
    <>
      {from && <TextDiff name={name} before={before} after={after} />}
      {to?.mode === "replace" && <TextDiff name="Against the agent's own prompt" before={own} after={after} />}
    </>
  );
}

/** A prompt that replaces the agent's own is mostly a copy of it, so only a comparison with that shows what it does. */
export const PromptDiff = (props: Props): ReactNode =>
  [props.from, props.to].some((prompt) => prompt?.mode === "replace") ? (
    <AgainstOwn {...props} />
  ) : (
    <AsWritten {...props} />
  );
