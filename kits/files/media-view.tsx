import { FileText, FileX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, Empty, format, useLoaded, useWorkbench } from "tau/kit/view";
import type { DocumentProps } from "./document.tsx";
import { Placeholder } from "./placeholder.tsx";
import { files } from "./protocol.ts";

export function MediaView({ cwd, path, mime, revision, requests }: DocumentProps & { mime: string }): ReactNode {
  const { whereabouts, platform } = useWorkbench();
  const [renewals, setRenewals] = useState(0);
  const [failed, setFailed] = useState<string>();
  const { value: address, error } = useLoaded(files, "address", { cwd, path }, `${revision} ${requests} ${renewals}`);
  // The address belongs to the remote host's own listener.
  if (whereabouts.machine !== undefined || platform.app)
    return <Empty icon={FileX} title="Images, audio, video and PDFs on another machine cannot be shown here" />;
  if (address === undefined) return <Placeholder error={error} />;

  const renew = (): void => setRenewals(renewals + 1);
  const download = (
    <a href={address} download={format.folderName(path)}>
      Download it
    </a>
  );
  if (failed === address)
    return (
      <Empty icon={FileX} title="This file cannot be shown">
        <p>It is damaged, or this browser does not support its format.</p>
        {download}
        <Button onClick={() => setFailed(undefined)}>Try again</Button>
      </Empty>
    );
  if (mime === "application/pdf")
    return navigator.pdfViewerEnabled ? (
      // oxlint-disable-next-line react/iframe-missing-sandbox -- The answer's CSP sandboxes it; the attribute would stop the browser's viewer.
      <iframe className="file-pdf" title={path} src={`${address}#navpanes=0`} />
    ) : (
      <Empty icon={FileText} title="This browser cannot show PDFs">
        {download}
      </Empty>
    );

  // An expired address fails too, and is then replaced with a new one.
  const onError = (): void => {
    setFailed(address);
    renew();
  };
  const Player = mime.startsWith("audio/") ? "audio" : "video";
  return (
    <div className="file-media hstack">
      {mime.startsWith("image/") ? (
        <img src={address} alt={path} onError={onError} />
      ) : (
        <Player
          src={address}
          aria-label={path}
          controls
          preload="metadata"
          data-takes-focus
          onPlay={renew}
          onError={onError}
        />
      )}
    </div>
  );
}
