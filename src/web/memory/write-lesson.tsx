import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import type { LessonView } from "../../api/lessons.ts";
import { MAX_SITUATION_LENGTH, MAX_SKILL_NAME_LENGTH } from "../../model/memory.ts";
import { api } from "../api/client.ts";
import { FormButton } from "../components/dialog.tsx";
import { Input, TextArea, type Values } from "../components/form.tsx";
import { withParams } from "../lib/url.ts";

/** A lesson's text never changes: rewording one proposes another in its place. */
export function WriteLesson({ agent, replaces }: { agent: string; replaces?: LessonView }): ReactNode {
  const navigate = useNavigate();
  async function write({ text }: Values): Promise<void> {
    const body = {
      content: text("content") ?? "",
      situation: text("situation"),
      name: text("name"),
      replaces: replaces?.id,
    };
    const { id, content, situation } = await api.call("POST /v1/agents/:agent/lessons", { params: { agent }, body });
    await navigate(withParams(`/lessons/${id}`, { agent }), {
      state: { isMerged: content !== body.content.trim() || situation !== (body.situation?.trim() ?? null) },
    });
  }
  return (
    <FormButton
      calls="POST /v1/agents/:agent/lessons"
      label={replaces ? "Reword" : "Write a lesson"}
      submit="Propose"
      action={write}
    >
      <Input
        label="When it applies"
        name="situation"
        maxLength={MAX_SITUATION_LENGTH}
        defaultValue={replaces?.situation ?? ""}
        hint="In the words that a request would have, since it is found by them."
      />
      <TextArea
        label="What to do"
        name="content"
        rows={5}
        required
        defaultValue={replaces?.content}
        hint="Every user of the agent may be told it, once a release that holds it is approved."
      />
      <Input
        label="Skill name"
        name="name"
        maxLength={MAX_SKILL_NAME_LENGTH}
        defaultValue={replaces?.name ?? ""}
        hint="Optional. A name makes it a skill, which may be longer."
      />
    </FormButton>
  );
}
