import { FileText } from "lucide-react";
import type { ReactNode } from "react";
import { attempt, Button, openFile, projectOnScreen, type PromptContext, useWorkbench } from "tau/kit/view";
import { ContextText } from "tau/kit/widgets";

/** The lines as they were when they were added, with a link back to them. */
export default function LinesDetail({ context }: { context: PromptContext }): ReactNode {
  const workbench = useWorkbench();
  const cwd = projectOnScreen(workbench);
  const [, path, line] = /^(.+):(\d+)(?:-\d+)?$/.exec(context.source ?? "") ?? [];
  return (
    <>
      <ContextText context={context} />
      {cwd !== undefined && path !== undefined && (
        <Button
          icon={FileText}
          onClick={() => {
            workbench.overlay.set(undefined);
            attempt(() => openFile(workbench, { cwd, path, line: Number(line) }));
          }}
        >
          <span className="cut">Open {path}</span>
        </Button>
      )}
    </>
  );
}
