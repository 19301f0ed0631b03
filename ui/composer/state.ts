import type { Draft } from "../../machines/client/drafts.ts";
import type { ThreadWatch } from "../../machines/client/thread-views.ts";
import type { Catalog, Model } from "../../machines/protocol/models.ts";
import type { Question } from "../../machines/protocol/question.ts";
import type { ThreadInfo } from "../../machines/protocol/thread.ts";
import { useOutgoing, useSelected, useWatched } from "../hooks.ts";
import { useWorkbench } from "../workbench.ts";

/** What a composer is about: its thread or draft, and what the next prompt will run with. */
export interface ComposerState {
  readonly id: string;
  readonly draft: Draft;
  /** Absent for a thread that does not exist yet. */
  readonly info?: ThreadInfo;
  readonly cwd?: string;
  readonly question?: Question;
  readonly catalog?: Catalog;
  readonly modelKey?: string;
  readonly model?: Model;
  readonly thinking?: string;
  readonly mode: string;
}

export function useComposerState(id: string, watch: ThreadWatch | undefined): ComposerState {
  const { drafts, models } = useWorkbench();
  const draft = useSelected(drafts, () => drafts.of(id));
  const info = useWatched(watch, (view) => view.info);
  const queue = useWatched(watch, (view) => view.queue) ?? [];
  const question = useWatched(watch, (view) => view.questions[0]);
  const catalog = useWatched(models, (listed) => listed ?? undefined);
  const outgoing = useOutgoing().filter(({ thread }) => thread === id);

  // A choice travels with its prompt, and is the thread's once that prompt runs.
  const choices = [
    info,
    ...queue.filter(({ state }) => state !== "held"),
    ...outgoing.map(({ content }) => content),
    draft,
  ];
  const latest = (field: "model" | "thinking" | "mode"): string | undefined =>
    choices.findLast((choice) => choice?.[field])?.[field];
  const modelKey = latest("model") ?? catalog?.defaultModel;
  return {
    id,
    draft,
    info,
    question,
    catalog,
    modelKey,
    cwd: info?.cwd ?? draft.fresh?.cwd ?? outgoing[0]?.start?.cwd,
    model: catalog?.models.find(({ key }) => key === modelKey),
    thinking: latest("thinking") ?? catalog?.defaultThinking,
    mode: latest("mode") ?? "default",
  };
}

export function takesText(question: Question | undefined): boolean {
  return question?.kind === "input" || question?.kind === "editor";
}
