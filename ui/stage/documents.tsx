// Ways to fill a file's tab that look like the transcript's own.
import { type ReactNode, useMemo } from "react";
import { Markdown } from "../markdown/markdown.tsx";
import { Diff, type DiffLine } from "../transcript/diff.tsx";
import { TranscriptContext, useTranscript } from "../transcript/thread-context.ts";
import { useKeptScroll } from "./use-kept-scroll.ts";

/** Draws a file's diff. `file` is the file's full path. */
export function DiffDocument({ file, lines }: { file: string; lines: readonly DiffLine[] }): ReactNode {
  return (
    <div ref={useKeptScroll(file)} className="document">
      <Diff lines={lines} takesFocus />
    </div>
  );
}

/** Draws a Markdown file. Its links lead from the folder of `file`, which is its full path. */
export function MarkdownDocument({ file, text }: { file: string; text: string }): ReactNode {
  const outer = useTranscript();
  const scope = useMemo(() => ({ ...outer, cwd: file.slice(0, file.lastIndexOf("/")) }), [outer, file]);
  return (
    <div className="document-prose" data-takes-focus tabIndex={0}>
      <h2 className="for-readers">Preview</h2>
      <TranscriptContext value={scope}>
        <Markdown text={text} />
      </TranscriptContext>
    </div>
  );
}
