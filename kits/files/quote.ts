import type { EditorState } from "@codemirror/state";
import { focusComposer, folderName, type PromptContext, tellStage, type Workbench } from "tau/kit/view";
import { addContext } from "tau/kit/widgets";

/** The lines that the selection touches, whole. With no selection, the cursor's. */
function selectedLines({ doc, selection }: EditorState, path: string): PromptContext {
  const { from, to } = selection.main;
  // A selection that ends at a line's start holds nothing of it.
  const [first, last] = [doc.lineAt(from), doc.lineAt(Math.max(from, to - 1))];
  const lines = first.number === last.number ? `${first.number}` : `${first.number}-${last.number}`;
  return {
    kind: "file-lines",
    label: `${folderName(path)}:${lines}`,
    source: `${path}:${lines}`,
    text: doc.sliceString(first.from, last.to),
  };
}

export async function quoteLines(workbench: Workbench, state: EditorState, path: string): Promise<void> {
  await addContext(workbench, workbench.route.current.id, selectedLines(state, path));
  tellStage(workbench, { type: "show-chat" });
  focusComposer();
}
