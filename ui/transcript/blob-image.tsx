import { type ReactNode, useEffect, useRef } from "react";
import type { Peer } from "../../machines/protocol/actor.ts";
import { isImage } from "../../machines/protocol/prompt.ts";
import { threadAt } from "../../machines/protocol/thread.ts";

/** Any other type could be a page, which must never get an address in Tau's origin. */
export async function fetchImage(peer: Peer, thread: string, image: string): Promise<Blob> {
  const { mime, bytes } = await peer.ask(threadAt(thread), "image", { image });
  if (!isImage({ mime })) throw new Error(`Tau does not show images of the type ${mime}.`);
  return new Blob([bytes], { type: mime });
}

export function BlobImage({ blob, alt }: { blob: Blob; alt: string }): ReactNode {
  const element = useRef<HTMLImageElement>(null);
  useEffect(() => {
    const url = URL.createObjectURL(blob);
    element.current?.setAttribute("src", url);
    return () => URL.revokeObjectURL(url);
  }, [blob]);
  return <img ref={element} alt={alt} />;
}
