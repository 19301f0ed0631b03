import type { KeyboardEvent, ReactNode } from "react";
import { attempt } from "../primitives/toasts.tsx";
import { fileOpener } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { useTranscript } from "./thread-context.ts";

/** It is not a `<button>`, because a line may break on either side of one, even between it and a bracket. */
export function FileLink({ path, line, children }: { path: string; line?: number; children: ReactNode }): ReactNode {
  const workbench = useWorkbench();
  const { cwd } = useTranscript();
  const open = (): void => attempt(() => workbench.registry.read(fileOpener)?.(workbench, { cwd, path, line }));
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    open();
  };
  return (
    <span role="button" tabIndex={0} className="file-link" onClick={open} onKeyDown={onKeyDown}>
      {children}
    </span>
  );
}
