import { type ReactNode, useCallback, useState } from "react";
import { Button, Skeleton, useLoaded, useWorkbench } from "tau/kit/view";
import { review } from "./protocol.ts";
import type { RowOf } from "./rows.ts";
import { blobsOf, type DiffOrigin, fetchBlob, lfsIdIn } from "./versions.ts";

const MODES = { beside: "Side by side", swipe: "Swipe", fade: "Fade" };
type Mode = keyof typeof MODES;

const sizeOf = ({ size }: Blob): string =>
  size < 1000 ? `${size} B` : `${Math.round(size / 1000).toLocaleString()} kB`;

function Version({ name, path, image }: { name: "Before" | "After"; path: string; image: Blob }): ReactNode {
  const [facts, setFacts] = useState("");
  // The address is revoked once it has loaded, so that an SVG cannot be opened as a document of Tau's origin.
  const show = useCallback(
    (element: HTMLImageElement) => {
      const address = (element.src = URL.createObjectURL(image));
      void element
        .decode()
        .then(
          () => setFacts(`${element.naturalWidth} × ${element.naturalHeight}`),
          () => setFacts("cannot be shown"),
        )
        .finally(() => URL.revokeObjectURL(address));
      return () => URL.revokeObjectURL(address);
    },
    [image],
  );
  return (
    <figure data-side={name}>
      <div>
        <img ref={show} alt={`${path} ${name.toLowerCase()} the change`} />
      </div>
      <figcaption className="caption">{[name, facts, sizeOf(image)].filter(Boolean).join(" · ")}</figcaption>
    </figure>
  );
}

/** An image before and after its change. */
export function ImageRow({ row: { file, mime }, origin }: { row: RowOf<"image">; origin: DiffOrigin }): ReactNode {
  const { peer } = useWorkbench();
  const [mode, setMode] = useState<Mode>("beside");
  const [share, setShare] = useState(50);
  const [{ path }, { old: oldId, new: newId }, { thread, cwd, turn }] = [file, blobsOf(file), origin];
  const { value, error } = useLoaded(
    useCallback(async () => {
      const stored = (id?: string): ReturnType<typeof fetchBlob> =>
        id ? fetchBlob(peer, { thread, cwd, turn }, id) : Promise.resolve(undefined);
      const [before, after] = await Promise.all([stored(oldId), stored(newId)]);
      const isOnDisk = newId && !after && turn === undefined;
      const versions = [before, isOnDisk ? await peer.ask(review, "file", { cwd, path }) : after];
      return Promise.all(
        versions.map(async (bytes) => {
          const id = bytes && lfsIdIn(bytes);
          const image = id ? await peer.ask(review, "lfs-object", { cwd, id }) : bytes;
          if (id && !image)
            throw new Error("Git LFS has not downloaded one of its versions. Run `git lfs fetch --all`.");
          return image && new Blob([image], { type: mime });
        }),
      );
    }, [peer, thread, cwd, turn, path, mime, oldId, newId]),
  );
  if (error !== undefined) return <p className="review-note">The image cannot be shown. {error}</p>;
  const [before, after] = value ?? [];
  return (
    <div className="review-image" data-mode={before && after ? mode : "beside"} style={{ "--share": `${share}%` }}>
      <div className="review-versions">
        {!value && <Skeleton label="Loading the image" lines={3} />}
        {before && <Version name="Before" path={path} image={before} />}
        {after && <Version name="After" path={path} image={after} />}
      </div>
      {oldId && newId && (
        <div className="review-image-modes hstack" role="group" aria-label={`Compare ${path}`}>
          {(Object.keys(MODES) as Mode[]).map((other) => (
            <Button key={other} look="ghost" aria-pressed={other === mode} onClick={() => setMode(other)}>
              {MODES[other]}
            </Button>
          ))}
          {mode !== "beside" && (
            <input
              type="range"
              aria-label="Amount of the old image shown"
              value={share}
              onChange={({ target }) => setShare(target.valueAsNumber)}
              onKeyDown={(event) => /^(Arrow|Home|End)/.test(event.key) && event.stopPropagation()}
            />
          )}
        </div>
      )}
    </div>
  );
}
