import { FileText } from "lucide-react";
import type { ReactNode } from "react";
import { Button, useWorkbench } from "tau/kit/view";

/** The lines as they were when they were added, with a link back to them. */
export default function LinesDetail({
  context,
  children,
}: {
  context: { source?: string };
  children: ReactNode;
}): ReactNode {
  const { attempt, navigation, overlay, stage } = useWorkbench();
  const cwd = navigation.projectOnScreen;
  const [, path, line] = /^(.+):(\d+)(?:-\d+)?$/.exec(context.source ?? "") ?? [];
  return (
    <>
      {children}
      {cwd !== undefined && path !== undefined && (
        <Button
          icon={FileText}
          onClick={() => {
            overlay.set(undefined);
            attempt(() => stage.openFile({ cwd, path, line: Number(line) }));
          }}
        >
          <span className="cut">Open {path}</span>
        </Button>
      )}
    </>
  );
}
