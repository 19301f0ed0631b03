import { CirclePause } from "lucide-react";
import type { ReactNode } from "react";
import type { PromptSettings } from "../../machines/client/composer/prompt-settings.ts";
import type { Pending } from "../../machines/client/outbox/pending.ts";
import { accessFor, DEFAULT_MODE, withChoices } from "../../machines/protocol/prompt.ts";
import { counted } from "../../machines/words.ts";
import type { ComposerState } from "../composer/state.ts";
import { ACCESS_LABELS, capitalized } from "../format.ts";
import { useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Callout } from "../primitives/feedback.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import { PendingPrompt } from "./pending-prompt.tsx";

/** A mode other than the default is always named, since it decides what the prompt may do. */
function differences(settings: PromptSettings, shown: ComposerState): string {
  const { model, thinking, mode } = settings;
  const access = settings.access ?? (settings.maxAccess && accessFor(settings, shown.info?.access ?? "default"));
  const { models = [], modes = [] } = shown.catalog ?? {};
  return [
    model && model !== shown.modelKey && (models.find(({ key }) => key === model)?.name ?? model),
    thinking && thinking !== shown.thinking && `Thinking: ${thinking}`,
    mode &&
      (mode !== DEFAULT_MODE || shown.mode !== DEFAULT_MODE) &&
      `${modes.find(({ id }) => id === mode)?.label ?? capitalized(mode)} mode`,
    access && access !== shown.access && `Access: ${ACCESS_LABELS[access]}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

interface PendingListProps {
  thread: string;
  prompts: readonly Pending[];
  readOnly: boolean;
}

/** The prompts that wait, in the order in which they will run. */
export function PendingList({ thread, prompts, readOnly }: PendingListProps): ReactNode {
  const { drafts, composers } = useWorkbench();
  // Drawn again when a choice changes, but not for each key.
  useStore(drafts, () => {
    const { model, thinking, mode, access } = drafts.of(thread);
    return [model, thinking, mode, access].join();
  });
  const composer = composers.of(thread);
  const held = prompts.filter(({ state }) => state === "held").length;
  // A turn that did not finish has a button of its own, which releases them too.
  const hasResume = ["failed", "interrupted", "limited"].includes(composer.info?.status ?? "");
  return (
    <>
      {prompts.map((prompt) => {
        const isHeld = prompt.state === "held";
        const differs = differences(isHeld ? withChoices(prompt.content, composer.draft) : prompt.content, composer);
        return (
          <PendingPrompt key={prompt.id} {...{ thread, prompt, readOnly, differs }} releases={isHeld && held > 1} />
        );
      })}
      {held > 0 && !hasResume && (
        <Callout
          level="info"
          icon={CirclePause}
          title={`${counted(held, "prompt")} on hold`}
          actions={
            !readOnly && (
              <Button needs="write" onClick={() => attempt(() => composers.resume(thread))}>
                Resume
              </Button>
            )
          }
        >
          {held > 1 && (
            <p>They will be sent in this order. If you send one now, it goes first and the others follow it.</p>
          )}
        </Callout>
      )}
    </>
  );
}
