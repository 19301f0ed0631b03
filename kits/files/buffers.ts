import type { EditorState, StateEffect } from "@codemirror/state";
import { useSelector } from "@xstate/react";
import { messageOf, Statechart } from "tau/kit";
import { reviseWork, type Workbench } from "tau/kit/view";
import type { SnapshotFrom } from "xstate";
import { type BufferActor, bufferMachine, type Disk, type Edit } from "./machine.ts";
import { files, type Outcome } from "./protocol.ts";
import { type FileName, keyOf, StoredEdits } from "./stored-edits.ts";

export interface FileBuffer {
  readonly actor: BufferActor;
  /** Its undo history, cursor and scroll position, for when its tab is shown again. */
  left?: { state: EditorState; scroll: StateEffect<unknown>; requests: number };
}

export const diskOf = (content: Outcome["disk"]): Disk => (content.kind === "text" ? content : { version: null });

/** The files that are open in this page. Their unsaved text is also kept on this device. */
class Buffers {
  readonly stored: StoredEdits;
  readonly #workbench: Workbench;
  readonly #open = new Map<string, FileBuffer>();

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
    this.stored = new StoredEdits(workbench.storage);
  }

  find(file: FileName): FileBuffer | undefined {
    return this.#open.get(keyOf(file));
  }

  isUnsaved(file: FileName): boolean {
    const open = this.find(file);
    return open ? !open.actor.getSnapshot().matches("clean") : this.stored.unsaved.current.has(keyOf(file));
  }

  /** `disk` is absent for a file that could not be read. With no unsaved text either, there is nothing to edit. */
  open(file: FileName, disk: Disk | undefined): FileBuffer | undefined {
    const key = keyOf(file);
    if (this.#open.has(key)) return this.#open.get(key);
    let kept = this.stored.editOf(file);
    const edit = kept ?? (disk?.text === undefined ? undefined : { text: disk.text, base: disk });
    if (!edit) return undefined;

    const actor = Statechart.createActorWith(bufferMachine, this.#effectsFor(file), {
      input: { ...edit, disk: disk ?? edit.base },
    }).start();
    const keep = (): void => {
      const snapshot = actor.getSnapshot();
      const before = kept;
      const now: Edit | undefined = (kept = snapshot.matches("clean") ? undefined : snapshot.context);
      if (now?.text === before?.text && now?.base === before?.base) return;
      if (!now) return this.stored.forget(file);
      const editedIn = now.text === before?.text ? this.stored.unsaved.current.get(key)?.thread : undefined;
      this.stored.keep(file, now, editedIn ?? this.#workbench.route.current.id);
    };
    actor.subscribe(keep);
    // A buffer is opened while React renders, and this must not run then.
    queueMicrotask(keep);
    return this.#open.set(key, { actor }).get(key);
  }

  /** Makes the unsaved text of one file that of another, which must have none. */
  move(from: FileName, to: FileName, thread: string): void {
    const edit = this.stored.editOf(from);
    if (!edit) return;
    this.stored.pickEncoding(to, this.stored.encodingOf(from));
    const target = this.find(to)?.actor;
    if (target) target.send({ type: "restored", ...edit });
    else this.stored.keep(to, edit, thread);
    this.discard(from);
  }

  /** Follows a file to its new name, with its unsaved text and its encoding. */
  rename(from: FileName, to: FileName): void {
    const thread = this.stored.unsaved.current.get(keyOf(from))?.thread ?? this.#workbench.route.current.id;
    if (!this.isUnsaved(to)) {
      this.stored.pickEncoding(to, this.stored.encodingOf(from));
      this.move(from, to, thread);
    }
    this.close(from);
  }

  discard(file: FileName): void {
    if (!this.isUnsaved(file)) return;
    this.find(file)?.actor.send({ type: "discard" });
    this.stored.forget(file);
  }

  /** Unsaved text stays, and is there when the file is opened again. */
  close(file: FileName): void {
    if (this.isUnsaved(file)) return;
    this.find(file)?.actor.stop();
    this.#open.delete(keyOf(file));
    this.stored.pickEncoding(file, undefined);
  }

  #effectsFor(file: FileName): Statechart.EffectsOf<typeof bufferMachine> {
    return {
      write: (report, { text, base, over, convertTo }) => {
        const { exact = base.text, encoding } = base;
        const known = exact !== undefined && encoding ? { exact, encoding } : null;
        const madeFrom = over === base.version ? undefined : known;
        const request = { ...file, text, version: over, encoding: this.stored.encodingOf(file), madeFrom, convertTo };
        const { peer, asOneCommand } = this.#workbench;
        asOneCommand(() => peer.ask(files, "save", request)).then(
          ({ saved, disk }) => {
            report({ type: saved ? "written" : "refused", disk: diskOf(disk) });
            if (saved && convertTo) this.stored.pickEncoding(file, convertTo);
            reviseWork();
          },
          (error: unknown) => report({ type: "failed", problem: messageOf(error) }),
        );
      },
    };
  }
}

let buffers: Buffers | undefined;

/** They outlast the kit, so switching it off loses no text. */
export const buffersOf = (workbench: Workbench): Buffers => (buffers ??= new Buffers(workbench));

export const useBuffer = (actor: BufferActor): SnapshotFrom<BufferActor> => useSelector(actor, (snapshot) => snapshot);
