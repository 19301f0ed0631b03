import type { ReactNode } from "react";
import { Button, format, useWorkbench } from "tau/kit/view";
import { Dialog } from "tau/kit/widgets";
import { Paths } from "./dialog-parts.tsx";
import type { Overlap } from "./protocol.ts";
import { describeLines } from "./words.ts";

export default function OverlapDialog({ overlaps }: { overlaps: readonly Overlap[] }): ReactNode {
  const { overlay, navigation } = useWorkbench();
  const open = (thread: string): void => {
    overlay.close();
    navigation.openThread(thread);
  };
  return (
    <Dialog title="Changes to the same lines">
      <p>Whichever thread is merged second is likely to have a conflict. Line numbers refer to this thread's files.</p>
      {overlaps.map(({ thread, files }) => (
        <div key={thread.id} className="workspace-group">
          <div className="hstack">
            <strong className="cut grow">{format.title(thread.title)}</strong>
            <Button look="ghost" aria-label={`Open ${format.title(thread.title)}`} onClick={() => open(thread.id)}>
              Open
            </Button>
          </div>
          <Paths label={`Lines that ${format.title(thread.title)} changes too`} paths={files.map(describeLines)} />
        </div>
      ))}
    </Dialog>
  );
}
