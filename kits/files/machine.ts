import { Statechart } from "tau/kit";
import { type Actor, assign, setup } from "xstate";
import type { Encoding } from "./encodings.ts";

/** A file as it was last seen. One that is gone has no text, and the version `null`. */
export interface Disk {
  readonly text?: string;
  /** The text with its BOM and line endings, where that differs. */
  readonly exact?: string;
  readonly encoding?: Encoding;
  readonly version: string | null;
}

/** Text, and the version of the file that it was made from. */
export interface Edit {
  readonly text: string;
  readonly base: Disk;
}

export interface Write extends Edit {
  /** The version that may be replaced. It is not the base's when the user has chosen to overwrite. */
  readonly over: string | null;
  readonly convertTo?: Encoding;
}

export interface BufferInput extends Edit {
  readonly disk: Disk;
}

interface Context extends BufferInput {
  /** Why the last save failed. */
  readonly problem?: string;
}

export type WriteEvent = { type: "written" | "refused"; disk: Disk } | { type: "failed"; problem: string };
type BufferEvent =
  | WriteEvent
  | { type: "edited" | "merged"; text: string }
  | { type: "restored"; text: string; base: Disk }
  | { type: "convert"; encoding: Encoding }
  | { type: "read"; disk: Disk }
  | { type: "save" | "overwrite" | "discard" };

/** The text of one file in the editor, and how it relates to the file on disk. */
export const bufferMachine = setup({
  types: { context: {} as Context, input: {} as BufferInput, events: {} as BufferEvent },
  actors: { write: Statechart.resource<Write>() },
  actions: {
    take: assign(({ event }) => ("disk" in event ? { disk: event.disk } : "text" in event ? { text: event.text } : {})),
    rebase: assign({ base: ({ context }) => context.disk }),
    /** Stored text may know only its base's version. While the disk has that version, it supplies the rest. */
    completeBase: assign({ base: ({ context: { base, disk } }) => (base.text === undefined ? disk : base) }),
    follow: assign(({ context: { disk, problem }, event }) => ({
      text: disk.text ?? "",
      base: disk,
      // A conversion can fail though there is no unsaved text.
      problem: event.type === "failed" ? problem : undefined,
    })),
  },
  guards: {
    isAsOnDisk: ({ context }) => context.text === context.disk.text,
    diskHasMoved: ({ context }) => context.base.version !== context.disk.version,
  },
}).createMachine({
  id: "fileBuffer",
  context: ({ input }) => input,
  initial: "comparing",
  states: {
    comparing: {
      always: [
        { guard: "isAsOnDisk", target: "clean" },
        { guard: "diskHasMoved", target: "conflict" },
        { target: "unsaved" },
      ],
    },
    clean: {
      entry: "follow",
      on: {
        edited: { target: "comparing", actions: "take" },
        read: { actions: ["take", "follow"] },
        restored: { target: "comparing", actions: assign(({ event: { text, base } }) => ({ text, base })) },
        convert: "saving",
      },
    },
    unsaved: {
      entry: "completeBase",
      on: {
        edited: { target: "comparing", actions: "take" },
        read: { target: "comparing", actions: "take" },
        save: "saving",
        convert: "saving",
        discard: "clean",
      },
    },
    conflict: {
      description: "The file has changed under unsaved text, and the user says which stays.",
      on: {
        edited: { target: "comparing", actions: "take" },
        read: { target: "comparing", actions: "take" },
        merged: { target: "comparing", actions: ["take", "rebase"] },
        overwrite: "saving",
        discard: "clean",
      },
    },
    saving: {
      entry: assign({ problem: undefined }),
      invoke: {
        src: "write",
        input: ({ context: { text, base, disk }, event }) => ({
          text,
          base,
          over: disk.version,
          convertTo: event.type === "convert" ? event.encoding : undefined,
        }),
      },
      on: {
        edited: { actions: "take" },
        written: { target: "comparing", actions: ["take", "rebase"] },
        refused: { target: "comparing", actions: "take" },
        failed: { target: "comparing", actions: assign({ problem: ({ event }) => event.problem }) },
        discard: "clean",
      },
    },
  },
});

export type BufferActor = Actor<typeof bufferMachine>;
