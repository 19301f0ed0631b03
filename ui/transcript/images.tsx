import { ImageOff } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import { useLoaded } from "../hooks.ts";
import { deferred } from "../primitives/deferred.tsx";
import { useWorkbench } from "../workbench.ts";
import { BlobImage, fetchImage } from "./blob-image.tsx";
import { useTranscript } from "./thread-context.ts";

const ImageDialog = deferred(() => import("./image-dialog.tsx"));

function Thumbnail({ image, name }: { image: string; name: string }): ReactNode {
  const { peer, overlay } = useWorkbench();
  const { thread } = useTranscript();
  const { value: blob, error } = useLoaded(useCallback(() => fetchImage(peer, thread, image), [peer, thread, image]));
  return (
    <button
      type="button"
      className="thumbnail"
      aria-label={name}
      data-tooltip={error}
      onClick={() => blob && overlay.set(<ImageDialog blob={blob} name={name} />)}
    >
      {blob ? <BlobImage blob={blob} alt="" /> : error && <ImageOff />}
    </button>
  );
}

/** Draws a row of images in boxes of a fixed size, so that nothing moves when one has loaded. */
export function Images({ images }: { images?: readonly string[] }): ReactNode {
  return (
    images && (
      <div className="thumbnails">
        {images.map((image, index) => (
          <Thumbnail key={image} image={image} name={`Image ${index + 1}`} />
        ))}
      </div>
    )
  );
}
