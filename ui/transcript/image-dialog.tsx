import type { ReactNode } from "react";
import { Dialog } from "../primitives/dialog.tsx";
import { BlobImage } from "./blob-image.tsx";

export default function ImageDialog({ blob, name }: { blob: Blob; name: string }): ReactNode {
  return (
    <Dialog title={name} size="large">
      <div className="image-view">
        <BlobImage blob={blob} alt={name} />
      </div>
    </Dialog>
  );
}
