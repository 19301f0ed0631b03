import type { ReactNode } from "react";
import { attempt } from "../primitives/toasts.tsx";
import { fileOpener } from "../slots.ts";
import { useWorkbench } from "../workbench.ts";
import { useTranscript } from "./thread-context.ts";

export function FileLink({ path, line, children }: { path: string; line?: number; children: ReactNode }): ReactNode {
  const workbench = useWorkbench();
  const { cwd } = useTranscript();
  const open = (): unknown => workbench.registry.read(fileOpener)?.(workbench, { cwd, path, line });
  return (
    <button type="button" className="file-link" onClick={() => attempt(open)}>
      {children}
    </button>
  );
}
