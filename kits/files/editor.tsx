import type { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { type ReactNode, type RefObject, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { Button, format, useWorkbench, type Workbench } from "tau/kit/view";
import { addContext } from "tau/kit/widgets";
import { Alerts } from "./alerts.tsx";
import { type FileBuffer, useBuffer } from "./buffers.ts";
import type { DocumentProps } from "./document.tsx";
import { clearHistory, createState, highlight, lock, setComparison, showLine, showText } from "./editor-state.ts";
import { EncodingMenu } from "./encoding-menu.tsx";

/** Unsaved text has to fit the device's storage, beside drafts and queued prompts. */
const MAX_EDITED_LENGTH = 1_000_000;

/** The lines that the selection touches, whole. With no selection, the cursor's. */
function selectedLines({ doc, selection }: EditorState, path: string): Parameters<typeof addContext>[2] {
  const { from, to } = selection.main;
  // A selection that ends at a line's start holds nothing of it.
  const [first, last] = [doc.lineAt(from), doc.lineAt(Math.max(from, to - 1))];
  const lines = first.number === last.number ? `${first.number}` : `${first.number}-${last.number}`;
  return {
    kind: "file-lines",
    label: `${format.folderName(path)}:${lines}`,
    source: `${path}:${lines}`,
    text: doc.sliceString(first.from, last.to),
  };
}

async function quoteLines(
  workbench: Workbench,
  state: EditorState,
  file: { cwd: string; path: string },
): Promise<void> {
  // The agent takes a relative path to be in the thread's own folder.
  const path = file.cwd === workbench.navigation.projectOnScreen ? file.path : `${file.cwd}/${file.path}`;
  await addContext(workbench, workbench.route.current.id, selectedLines(state, path));
  workbench.stage.send({ type: "show-chat" });
  workbench.composers.focus();
}

interface EditorProps extends Pick<DocumentProps, "cwd" | "path" | "line" | "requests"> {
  readonly buffer: FileBuffer;
}

interface TextProps extends EditorProps {
  readonly locked: boolean;
  /** The text on disk, while the user compares with it. */
  readonly comparedWith: string | undefined;
  readonly editorRef: RefObject<EditorView | null>;
}

function Text({ buffer, path, line, requests, locked, comparedWith, editorRef }: TextProps): ReactNode {
  const { attempt } = useWorkbench();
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
    let before = actor.getSnapshot();
    const follow = (): void => {
      const [wasInConflict, now] = [before.matches("conflict"), actor.getSnapshot()];
      before = now;
      showText(view, now.context.text);
      // During a conflict, the user may have taken lines from the disk.
      if (wasInConflict && !now.matches("conflict")) clearHistory(view);
    };
    const following = actor.subscribe(follow);
    follow();
    attempt(() => highlight(view, path));
    return () => {
      following.unsubscribe();
      leave(view, view.scrollSnapshot());
      view.destroy();
    };
  }, [buffer, path, editorRef, attempt]);
  useLayoutEffect(() => {
    if (editorRef.current) lock(editorRef.current, locked);
  }, [buffer, locked, editorRef]);
  useLayoutEffect(() => {
    const view = editorRef.current;
    let isCurrent = true;
    if (view) setComparison(view, []);
    if (view && comparedWith !== undefined)
      attempt(async () => {
        const { compareWith } = await import("./comparison.ts");
        if (isCurrent) compareWith(view, comparedWith);
      });
    return () => void (isCurrent = false);
  }, [buffer, comparedWith, editorRef, attempt]);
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
  const locked = state === "clean" && context.text.length > MAX_EDITED_LENGTH;
  const [isComparing, setComparing] = useState(false);
  if (isComparing && (state !== "conflict" || context.disk.text === undefined)) setComparing(false);
  const focusText = (): void => editorRef.current?.focus();
  const save = (): void => {
    // The button is about to be disabled.
    focusText();
    actor.send({ type: "save" });
  };
  return (
    <>
      <Alerts actor={actor} isComparing={isComparing} onCompare={setComparing} focusText={focusText} />
      <Text
        {...props}
        locked={locked}
        comparedWith={isComparing ? context.disk.text : undefined}
        editorRef={editorRef}
      />
      <div className="file-foot hstack caption">
        <output className="cut grow">
          {locked ? "Read-only: over a million characters" : state === "clean" ? "Saved" : "Not saved"}
        </output>
        <EncodingMenu file={props} actor={actor} />
        <Button
          look="ghost"
          data-tooltip="Add the selected lines, or the current line"
          onClick={() =>
            workbench.attempt(() => editorRef.current && quoteLines(workbench, editorRef.current.state, props))
          }
        >
          Add lines to the prompt
        </Button>
        <Button look="ghost" disabled={state !== "unsaved"} onClick={save}>
          Save
        </Button>
      </div>
    </>
  );
}
