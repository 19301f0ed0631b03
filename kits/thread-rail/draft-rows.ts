import { Prompt } from "tau/kit";
import { Draft, useStore, useWorkbench, type Workbench } from "tau/kit/view";

/** A thread that the host does not have yet. */
export interface DraftRow {
  readonly id: string;
  readonly title: string;
  readonly cwd?: string;
  readonly at: number;
  /** Its first prompt is in the outbox. */
  readonly sent: boolean;
}

function rowsIn({ drafts, outbox }: Workbench, onScreen: string | undefined): DraftRow[] {
  const typed = [...drafts.current].flatMap(([id, draft]): DraftRow[] => {
    if (!draft.fresh || (draft.text.trim() === "" && id !== onScreen)) return [];
    const [firstLine = ""] = Draft.plainText(draft.text.trimStart().slice(0, 500)).split("\n");
    return [
      { id, cwd: draft.fresh.cwd, at: draft.fresh.at, title: Prompt.titleOf(firstLine) || "New thread", sent: false },
    ];
  });
  const sent = outbox.current.prompts
    .toReversed()
    .flatMap(({ thread, start, content, at }) =>
      start ? [{ id: thread, cwd: start.cwd, at, title: Prompt.titleOf(content.text), sent: true }] : [],
    );
  return [...new Map([...typed, ...sent].map((row) => [row.id, row])).values()].toSorted((a, b) => b.at - a.at);
}

/** The draft on screen, every draft with something in it, and the threads on their way; newest first. */
export function useDraftRows(): DraftRow[] {
  const workbench = useWorkbench();
  const { drafts, route, form, outbox } = workbench;
  // A phone never shows a draft and the list at once.
  const isPhone = useStore(form) === "phone";
  // The rows are compared as text, so that a key or prompt that changes no row does not render the list.
  const asText = (): string =>
    JSON.stringify(rowsIn(workbench, isPhone || route.current.page ? undefined : route.current.id));
  useStore(route, asText);
  useStore(outbox, asText);
  return JSON.parse(useStore(drafts, asText)) as DraftRow[];
}
