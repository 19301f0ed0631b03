// Ways to fill a file's tab that look like the transcript's own.
import { type ReactNode, type RefCallback, useCallback, useMemo } from "react";
import { Markdown } from "../markdown/markdown.tsx";
import { Diff, type DiffLine } from "../transcript/diff.tsx";
import { TranscriptContext, useTranscript } from "../transcript/thread-context.ts";

const KEPT = 200;
const positions = new Map<string, { top: number; left: number }>();

/** Remembers the scroll position of an element or of its scrolling child, until `key` changes. */
function useKeptScroll(key: string): RefCallback<HTMLElement> {
  return useCallback(
    (element) => {
      const scroller = element?.querySelector("pre");
      if (!scroller) return undefined;
      const left = positions.get(key);
      if (left) scroller.scrollTo(left);
      const note = (): void => {
        positions.delete(key);
        positions.set(key, { top: scroller.scrollTop, left: scroller.scrollLeft });
        for (const old of positions.keys()) if (positions.size > KEPT) positions.delete(old);
      };
      scroller.addEventListener("scroll", note, { passive: true });
      return () => scroller.removeEventListener("scroll", note);
    },
    [key],
  );
}

function DiffDocument({ file, lines }: { file: string; lines: readonly DiffLine[] }): ReactNode {
  return (
    <div ref={useKeptScroll(file)} className="document">
      <Diff lines={lines} takesFocus />
    </div>
  );
}

function MarkdownDocument({ file, text }: { file: string; text: string }): ReactNode {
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

/** Fills a file's tab with the `lines` of its diff, or with its `text` as Markdown. Links lead from `file`, its full path. */
export function FileDocument(props: { file: string } & ({ lines: readonly DiffLine[] } | { text: string })): ReactNode {
  return "lines" in props ? <DiffDocument {...props} /> : <MarkdownDocument {...props} />;
}
