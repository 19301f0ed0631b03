import { Download } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { threadAt } from "../../machines/protocol/thread.ts";
import type { ItemOf } from "../../machines/protocol/transcript.ts";
import { formatBytes } from "../format.ts";
import { useLoaded } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Dialog } from "../primitives/dialog.tsx";
import { Callout, Skeleton } from "../primitives/feedback.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import { AnsiText } from "./ansi-text.tsx";

/** Shows a tool's full output one part at a time, so that it can be of any size. */
export default function OutputDialog({
  thread,
  tool: { call, name, subject },
}: {
  thread: string;
  tool: ItemOf<"tool">;
}): ReactNode {
  const { peer, platform } = useWorkbench();
  const [offsets, setOffsets] = useState([0]);
  const offset = offsets.at(-1) ?? 0;
  const read = useCallback(
    (from: number) => peer.ask(threadAt(thread), "tool-output", { call, offset: from }),
    [peer, thread, call],
  );
  const { value: part, error, loading } = useLoaded(useCallback(() => read(offset), [read, offset]));

  const download = async (): Promise<void> => {
    const texts: string[] = [];
    for (let from = 0, more = true; more;) {
      const { text, next, total } = await read(from);
      texts.push(text);
      more = next > from && next < total;
      from = next;
    }
    platform.download(`${name}-output.txt`, new Blob(texts, { type: "text/plain" }));
  };

  return (
    <Dialog title={subject || name} size="large">
      {error && <Callout level="error" title={error} />}
      {!part && !error && <Skeleton label="Loading the output" lines={8} />}
      {part && (
        <>
          <pre key={part.next} className="output whole-output" tabIndex={0}>
            <AnsiText text={part.text} />
          </pre>
          <div className="dialog-actions">
            <span className="quiet grow">
              {offset > 0 || part.next < part.total
                ? `${formatBytes(offset)} to ${formatBytes(part.next)} of ${formatBytes(part.total)}`
                : formatBytes(part.total)}
            </span>
            <Button disabled={offset === 0} onClick={() => setOffsets(offsets.slice(0, -1))}>
              Previous
            </Button>
            <Button disabled={part.next >= part.total} onClick={() => loading || setOffsets([...offsets, part.next])}>
              Next
            </Button>
            <Button icon={Download} onClick={() => attempt(download)}>
              Download
            </Button>
          </div>
        </>
      )}
    </Dialog>
  );
}
