import { ChevronRight, File } from "lucide-react";
import type { ReactNode } from "react";
import type { PromptContext } from "../../machines/client/composer/prompt-context.ts";
import { contextKinds } from "../composer/slots.ts";
import { useSlot } from "../hooks.ts";
import { ContextText, sizeOf } from "./context-text.tsx";
import { useTranscript } from "./thread-context.ts";
import { useToggles } from "./use-rows.ts";

interface PromptContextsProps {
  /** The prompt's id, under which the reader's toggles are stored. */
  id: string;
  contexts: readonly PromptContext[];
  revealed: boolean;
}

/** The contexts of a prompt's chips, each as a line that expands. */
export default function PromptContexts({ id, contexts, revealed }: PromptContextsProps): ReactNode {
  const { thread, detail, toggle } = useTranscript();
  // No row changes with these, so the transcript does not draw them again.
  const [toggles, redraw] = useToggles(thread);
  const kinds = useSlot(contextKinds);
  return contexts.map((context, index) => {
    const key = `context:${index}:${id}`;
    const open = revealed || (toggles.get(key) ?? detail === "everything");
    const Icon = kinds.find(({ kind }) => kind === context.kind)?.icon ?? File;
    const flip = (): void => {
      toggle(key, !open);
      redraw(key, !open);
    };
    return (
      <div key={key} className="prompt-context">
        <div className="work-line">
          <button type="button" className="disclosure" aria-expanded={open} onClick={flip}>
            <Icon />
            <span className="cut subject">{context.label}</span>
            <span className="elapsed">{sizeOf(context.text)}</span>
            <ChevronRight className="chevron" />
          </button>
        </div>
        {open && <ContextText context={context} />}
      </div>
    );
  });
}
