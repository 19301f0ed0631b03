import { Download, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, Spinner, useWorkbench } from "tau/kit/view";
import { type DownloadRow, previewOf } from "./protocol.ts";

/** A file that the page has downloaded on the host. It reaches this device only when the user saves it. */
export function DownloadNote({ thread, id, name, size, problem }: DownloadRow & { thread: string }): ReactNode {
  const { attempt, peer, platform } = useWorkbench();
  const [isSaving, setSaving] = useState(false);
  const preview = previewOf(thread);
  const dismiss = (): Promise<void> => peer.ask(preview, "dismiss-download", { id });
  const save = async (total: number): Promise<void> => {
    const chunks: Uint8Array<ArrayBuffer>[] = [];
    for (let start = 0; start < total;) {
      const chunk = await peer.ask(preview, "download", { id, start });
      if (chunk.length === 0) throw new Error(`${name} was not downloaded completely.`);
      chunks.push(chunk);
      start += chunk.length;
    }
    platform.download(name, new Blob(chunks, { type: "application/octet-stream" }));
    await dismiss();
  };
  const start = (total: number): void => {
    setSaving(true);
    attempt(() => save(total).finally(() => setSaving(false)));
  };
  return (
    <div className="preview-note hstack" data-level={problem === undefined ? undefined : "error"}>
      {problem === undefined && (size === undefined || isSaving) ? <Spinner /> : <Download />}
      <p role="status">
        {problem !== undefined
          ? `${name} was not downloaded. ${problem}`
          : size === undefined
            ? `Downloading ${name}`
            : `The page has downloaded ${name}.`}
      </p>
      {size !== undefined && (
        <Button aria-label={`Save ${name}`} disabled={isSaving} onClick={() => start(size)}>
          Save
        </Button>
      )}
      <Button icon={X} label={`Discard ${name}`} onClick={() => attempt(dismiss)} />
    </div>
  );
}
