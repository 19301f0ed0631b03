import { type ComponentProps, type ReactNode, useCallback, useLayoutEffect, useMemo } from "react";
import { Patch } from "tau/kit";
import { deferred, type documentSource, useLoaded, useStore, useWorkbench } from "tau/kit/view";
import { FileDocument } from "tau/kit/widgets";
import { buffersOf, diskOf, useBuffer } from "./buffers.ts";
import "./document.css";
import { OpenWithEncoding } from "./encoding-menu.tsx";
import type { BufferActor } from "./machine.ts";
import { mediaTypeOf } from "./media-types.ts";
import { MediaView } from "./media-view.tsx";
import { Placeholder } from "./placeholder.tsx";
import { files } from "./protocol.ts";
import { keyOf } from "./stored-edits.ts";

const MAX_DIFF_LINES = 10_000;

function linesOf(unified: string): { lines?: ReturnType<typeof Patch.linesOf>; note?: string } {
  const lines = Patch.linesOf(Patch.read(unified));
  if (lines.length === 0) return { note: "This file has no text diff" };
  return lines.length > MAX_DIFF_LINES ? { note: "This diff is too large to show (over 10,000 lines)" } : { lines };
}

function ChangesView({ cwd, path, revision, requests }: DocumentProps): ReactNode {
  const { peer } = useWorkbench();
  const { value, error } = useLoaded(
    useCallback(async (): Promise<ReturnType<typeof linesOf>> => {
      const { kind, text } = await peer.ask(files, "diff", { cwd, path });
      return kind === "note" ? { note: text } : linesOf(text);
    }, [peer, cwd, path]),
    `${revision} ${requests}`,
  );
  if (!value?.lines) return <Placeholder error={error} note={value?.note} />;
  return <FileDocument file={`${cwd}/${path}`} lines={value.lines} />;
}

export type DocumentProps = ComponentProps<Parameters<typeof documentSource.of>[0]["View"]>;

const Editor = deferred(() => import("./editor.tsx"));

interface BufferedProps extends DocumentProps {
  readonly actor: BufferActor;
  /** Shown for a file that cannot be read, unless there is unsaved text. */
  readonly instead: ReactNode;
  readonly children: ReactNode;
}

function Buffered({ actor, instead, children, view, cwd, path }: BufferedProps): ReactNode {
  const { value: state, context } = useBuffer(actor);
  if (instead && state === "clean") return instead;
  return view === "preview" ? <FileDocument file={`${cwd}/${path}`} text={context.text} /> : children;
}

function TextView(props: DocumentProps): ReactNode {
  const { cwd, path, view, revision, requests } = props;
  const workbench = useWorkbench();
  const buffers = buffersOf(workbench);
  const key = keyOf({ cwd, path });
  const encoding = useStore(buffers.stored.encodings, (picked) => picked.get(key));
  // Draws again when unsaved text arrives from another folder, since the file may be missing here.
  useStore(buffers.stored.unsaved, (unsaved) => unsaved.has(key));
  const { value, error } = useLoaded(
    useCallback(() => {
      // Fetched beside the text, rather than after it. If that fails, the editor's own try says so.
      if (view === "source") Editor.preload().catch(console.error);
      return workbench.peer.ask(files, "read", { cwd, path, encoding });
    }, [workbench, cwd, path, view, encoding]),
    `${revision} ${requests}`,
  );
  const disk = useMemo(() => (value && value.kind !== "note" ? diskOf(value) : undefined), [value]);
  const buffer = value || error !== undefined ? buffers.open({ cwd, path }, disk) : undefined;
  useLayoutEffect(() => {
    if (disk) buffer?.actor.send({ type: "read", disk });
  }, [buffer, disk]);

  const instead = value?.kind !== "text" && (
    <Placeholder
      error={value?.kind === "missing" ? `There is no file ${value.path}.` : error}
      note={value?.kind === "note" ? value.text : undefined}
    >
      {value?.kind === "note" && value.needsEncoding && <OpenWithEncoding file={{ cwd, path }} />}
    </Placeholder>
  );
  if (!buffer) return instead;
  return (
    <Buffered {...props} actor={buffer.actor} instead={instead}>
      <Editor buffer={buffer} cwd={cwd} path={path} line={props.line} requests={requests} />
    </Buffered>
  );
}

export default function FileContents(props: DocumentProps): ReactNode {
  const mime = mediaTypeOf(props.path);
  if (props.view === "diff") return <ChangesView {...props} />;
  return mime && props.view === "preview" ? <MediaView {...props} mime={mime} /> : <TextView {...props} />;
}
