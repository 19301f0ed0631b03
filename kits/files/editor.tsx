import { EditorView } from "@codemirror/view";
import { type ReactNode, type RefObject, useEffectEvent, useLayoutEffect, useRef } from "react";
import { attempt, Button, Callout, type DocumentProps, useWorkbench } from "tau/kit/view";
import { type FileBuffer, useBuffer } from "./buffers.ts";
import { createState, highlight, lock, showLine, showText } from "./editor-state.ts";
import { quoteLines } from "./quote.ts";

/** Unsaved text has to fit the device's storage, beside drafts and queued prompts. */
const MAX_EDITED_LENGTH = 1_000_000;

interface EditorProps extends Pick<DocumentProps, "path" | "line" | "requests"> {
  readonly buffer: FileBuffer;
}

interface TextProps extends EditorProps {
  readonly locked: boolean;
  readonly editorRef: RefObject<EditorView | null>;
}

function Text({ buffer, path, line, requests, locked, editorRef }: TextProps): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const answered = useRef(buffer.left?.requests);
  const leave = useEffectEvent((view: EditorView, scroll: ReturnType<EditorView["scrollSnapshot"]>) =>
    Object.assign(buffer, { left: { state: view.state, scroll, requests } }),
  );
  useLayoutEffect(() => {
    const { actor, left } = buffer;
    const state = left?.state ?? createState(path, actor);
    const view = new EditorView({ state, parent: frame.current ?? undefined, scrollTo: left?.scroll });
    editorRef.current = view;
    const follow = (): void => showText(view, actor.getSnapshot().context.text);
    const following = actor.subscribe(follow);
    follow();
    attempt(() => highlight(view, path));
    return () => {
      following.unsubscribe();
      leave(view, view.scrollSnapshot());
      view.destroy();
    };
  }, [buffer, path, editorRef]);
  useLayoutEffect(() => {
    if (editorRef.current) lock(editorRef.current, locked);
  }, [buffer, locked, editorRef]);
  useLayoutEffect(() => {
    if (editorRef.current && line && answered.current !== requests) showLine(editorRef.current, line);
    answered.current = requests;
  }, [line, requests, editorRef]);
  return <div ref={frame} className="file-editor" tabIndex={-1} />;
}

export default function Editor(props: EditorProps): ReactNode {
  const workbench = useWorkbench();
  const editorRef = useRef<EditorView>(null);
  const { actor } = props.buffer;
  const { value: state, context } = useBuffer(actor);
  const { disk, problem, text } = context;
  const locked = state === "clean" && text.length > MAX_EDITED_LENGTH;
  const isGone = disk.version === null;
  const answer = (type: "overwrite" | "discard" | "save") => (event: { currentTarget: HTMLElement }) => {
    // The button is about to go.
    event.currentTarget.closest("[role=tabpanel]")?.querySelector<HTMLElement>(".cm-content")?.focus();
    actor.send({ type });
  };
  return (
    <>
      <div className="file-alerts" role="alert">
        {state === "conflict" && (
          <Callout
            level="warning"
            title={isGone ? "This file was deleted on disk" : "This file has changed on disk"}
            actions={
              <>
                <Button onClick={answer("discard")}>{isGone ? "Discard my text" : "Load from disk"}</Button>
                <Button onClick={answer("overwrite")}>{isGone ? "Save it again" : "Overwrite"}</Button>
              </>
            }
          >
            <p>Your text is not saved, and is kept until you choose.</p>
          </Callout>
        )}
        {problem !== undefined && (
          <Callout level="error" title="This file was not saved">
            <p>{problem} Your text is kept.</p>
          </Callout>
        )}
      </div>
      <Text {...props} locked={locked} editorRef={editorRef} />
      <div className="file-foot">
        <output className="cut grow">
          {locked ? "Read-only: over a million characters" : state === "clean" ? "Saved" : "Not saved"}
        </output>
        <Button
          look="ghost"
          data-tooltip="The selected lines, or the cursor's"
          onClick={() => attempt(() => editorRef.current && quoteLines(workbench, editorRef.current.state, props.path))}
        >
          Add lines to the prompt
        </Button>
        <Button look="ghost" disabled={state !== "unsaved"} onClick={answer("save")}>
          Save
        </Button>
      </div>
    </>
  );
}
