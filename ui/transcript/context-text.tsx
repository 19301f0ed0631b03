import type { ReactNode } from "react";
import type { PromptContext } from "../../machines/client/composer/prompt-context.ts";
import { counted } from "../../machines/words.ts";
import "./context.css";

export function sizeOf(text: string): string {
  return counted(text.split("\n").length, "line");
}

/** A context's text, as the model gets it. */
export function ContextText({ context }: { context: PromptContext }): ReactNode {
  return (
    <pre className="output context-text" tabIndex={0}>
      {context.text}
    </pre>
  );
}
