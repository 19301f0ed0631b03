// A stashed prompt is a draft that belongs to no thread, so core keeps its files' bytes even while this kit is off.
import { Draft, type Workbench } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";

type StashDependencies = Pick<Workbench, "drafts" | "storage">;

const PREFIX = "tau.prompt-stash/";

export interface Stashed {
  readonly id: string;
  readonly at: number;
  readonly draft: ComposerState["draft"];
}

/** Newest first. */
export function stashed({ drafts }: StashDependencies): Stashed[] {
  return [...drafts.current]
    .filter(([id]) => id.startsWith(PREFIX))
    .map(([id, draft]) => ({ id, draft, at: Number(id.split("/")[1]) }))
    .toSorted((a, b) => b.at - a.at);
}

/** Stashes a draft with its mode, and returns its id. The composer is emptied only once the copy is stored. */
export function stashDraft({ drafts, storage }: StashDependencies, thread: string, now: number, mode?: string): string {
  const draft = drafts.of(thread);
  const id = `${PREFIX}${now}/${crypto.randomUUID()}`;
  drafts.put(id, { text: draft.text, attachments: Draft.attachedIn(draft), skill: draft.skill, mode });
  if (!storage.keys().some((key) => key.endsWith(id))) {
    drafts.put(id, undefined);
    throw new Error("This draft could not be stashed because the browser's storage is full.");
  }
  drafts.change(thread, { text: "", attachments: [], skill: undefined });
  return id;
}

/** Adds it after whatever the thread's composer holds. */
export function restoreDraft({ drafts }: StashDependencies, id: string, thread: string): void {
  const held = drafts.current.get(id);
  if (!held) throw new Error("That prompt is no longer in the stash.");
  // It is removed first, so that it fits in a storage with room for only one copy.
  drafts.put(id, undefined);
  const { text, skill } = drafts.of(thread);
  drafts.restore(thread, { text: Draft.plainText(held.text), attachments: held.attachments });
  if (held.skill && !(skill && text.includes(`$${skill}`))) drafts.change(thread, { skill: held.skill });
}
