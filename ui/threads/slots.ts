import { defineSlot } from "../../machines/kit/slot.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { OwnFolder } from "../../machines/protocol/folder-maker.ts";
import type { ThreadRow } from "../../machines/protocol/thread.ts";
import type { Workbench } from "../workbench.ts";

/** A host other than the one on screen, on which a thread can start. */
export interface ProjectPlace {
  readonly id: string;
  readonly name: string;
  /** Resolves with a peer for that host, or rejects with a message that says why no thread can start there. */
  reach(): Promise<Peer>;
  /** Takes the page to a draft in that project. The draft that `moving` names goes there. */
  open(cwd: string, moving?: string): unknown;
}
/** The project picker lists these hosts' projects after its own. */
export const projectPlaces = defineSlot<(workbench: Workbench) => Promise<ProjectPlace[]>>("projectPlaces");

/** The icon of a project on a remote host, as a `blob:` address that the caller revokes. The last contribution wins. */
export const remoteIcon = defineSlot(
  "remoteIcon",
  (finders: readonly ((peer: Peer, cwd: string) => Promise<string | undefined>)[]) => finders.at(-1),
);

/** The slot for a kit that gives a thread its own counterpart of a folder that the user adds, such as a worktree. */
export const addedFolderMakers = defineSlot<(thread: ThreadRow) => OwnFolder | undefined>("addedFolderMakers");
