import { goToNextChunk, unifiedMergeView } from "@codemirror/merge";
import { EditorView } from "@codemirror/view";
import { setComparison } from "./editor-state.ts";

const theme = EditorView.theme({
  "&.cm-merge-b .cm-changedLine": { background: "var(--good-wash)" },
  "&.cm-merge-b .cm-changedText": { background: "var(--good-wash)", boxShadow: "0 1px var(--good)" },
  "&.cm-merge-b .cm-deletedChunk": { background: "var(--bad-wash)" },
  "&.cm-merge-b .cm-deletedChunk .cm-deletedText": { background: "var(--bad-wash)", boxShadow: "0 1px var(--bad)" },
  // On a line of its own, so that it covers no text and a long line cannot push it out of sight.
  "&.cm-merge-b .cm-deletedChunk .cm-chunkButtons": { position: "static", paddingBlock: "var(--space-1)" },
  "&.cm-merge-b .cm-deletedChunk button": {
    margin: "0",
    padding: "0",
    color: "var(--accent)",
    fontFamily: "var(--font)",
    fontSize: "var(--size-small)",
  },
  "&.cm-merge-b .cm-deletedChunk button:hover": { textDecoration: "underline" },
});

/** The library's "reject" takes the original's lines, which here are the disk's. The user's lines stay without a button. */
function control(type: "accept" | "reject", action: (event: MouseEvent) => void): HTMLElement {
  if (type === "accept") return document.createElement("span");
  return Object.assign(document.createElement("button"), { textContent: "Use the version on disk", onclick: action });
}

/** Shows the disk's lines above those of the editor that differ. */
export function compareWith(view: EditorView, diskText: string): void {
  const diffConfig = { scanLimit: 10_000, timeout: 200 };
  setComparison(view, [
    theme,
    unifiedMergeView({ original: diskText, gutter: false, mergeControls: control, diffConfig }),
  ]);
  goToNextChunk(view);
}
