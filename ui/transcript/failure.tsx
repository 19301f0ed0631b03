import type { ReactNode } from "react";
import { Dialog } from "../primitives/dialog.tsx";
import { Callout, CodeSpans } from "../primitives/feedback.tsx";
import { toast } from "../primitives/toasts.tsx";
import type { Workbench } from "../workbench.ts";
import { AnsiText } from "./ansi-text.tsx";
import "./failure.css";

function split(text: string): { sentence: string; output: string } {
  const [sentence = "", ...lines] = text.split("\n");
  return { sentence, output: lines.join("\n") };
}

function FailureText({ text }: { text: string }): ReactNode {
  const { sentence, output } = split(text);
  return (
    <>
      <p>
        <CodeSpans text={sentence} />
      </p>
      {output !== "" && (
        <pre className="failure-output" aria-label="Output" tabIndex={0}>
          <AnsiText text={output} />
        </pre>
      )}
    </>
  );
}

/** An error whose first line says what failed, and whose other lines are a program's output. */
export function Failure({ title, text }: { title: string; text?: string }): ReactNode {
  if (text === undefined) return null;
  return (
    <div role="alert">
      <Callout level="error" title={title}>
        <FailureText text={text} />
      </Callout>
    </div>
  );
}

/** Says the first line of such an error in a toast, which offers the rest. */
Failure.toast = ({ overlay }: Workbench, title: string, text: string): void => {
  const { sentence, output } = split(text);
  const run = (): void =>
    overlay.set(
      <Dialog title={title}>
        <FailureText text={text} />
      </Dialog>,
    );
  toast(`${title}. ${sentence}`, { level: "error", action: output ? { label: "Show output", run } : undefined });
};
