import { assign, emit, setup } from "xstate";
import { action, required, task } from "../effects.ts";
import type { Catalog } from "../protocol/models.ts";
import { messageOf } from "../protocol/refusal.ts";

/** A catalog, and the fingerprint of the configuration that it holds for. An empty one matches no configuration. */
export interface Listed {
  readonly fingerprint: string;
  readonly catalog: Catalog;
}

type Refresh = { type: "refresh"; id: number; fingerprint: string; force: boolean };

interface Context {
  readonly known?: Listed;
  /** The requests without an answer, oldest first. */
  readonly waiting: readonly Refresh[];
}

/** The requests that one listing answers: the oldest, and those right after it that are for the same configuration. */
function firstBatch({ waiting }: Context): readonly Refresh[] {
  const end = waiting.findIndex(({ fingerprint }) => fingerprint !== waiting[0]?.fingerprint);
  return end < 0 ? waiting : waiting.slice(0, end);
}

/** Refreshes a runtime's list of models. Listing them starts a process, so requests share a listing where they can. */
export const modelListMachine = setup({
  types: {
    context: {} as Context,
    input: {} as Listed | undefined,
    events: {} as Refresh,
    emitted: {} as { type: "refreshed"; ids: number[]; catalog: Catalog },
  },
  actors: { list: task<Catalog | undefined, Catalog>() },
  actions: { publish: action<Listed>() },
  guards: {
    // A pending listing for another configuration would replace the known catalog.
    isCurrent: ({ context: { known, waiting }, event: { force, fingerprint } }) =>
      !force && known?.fingerprint === fingerprint && (waiting.at(-1) ?? known).fingerprint === fingerprint,
    someWait: ({ context }) => context.waiting.length > 0,
  },
}).createMachine({
  id: "modelList",
  context: ({ input }) => ({ known: input, waiting: [] }),
  initial: "idle",
  on: {
    refresh: [
      {
        guard: "isCurrent",
        actions: emit(({ context, event }) => ({
          type: "refreshed",
          ids: [event.id],
          catalog: required(context.known).catalog,
        })),
      },
      { actions: assign({ waiting: ({ context, event }) => [...context.waiting, event] }) },
    ],
  },
  states: {
    idle: { always: { guard: "someWait", target: "listing" } },
    listing: {
      description: "Waiting for the runtime to list its models.",
      invoke: {
        src: "list",
        input: ({ context }) => context.known?.catalog,
        onDone: {
          target: "listed",
          actions: assign({
            known: ({ context, event: { output: catalog } }) => ({
              // A program that failed may start the next time that it is asked.
              fingerprint: catalog.program?.state === "failed" ? "" : required(context.waiting[0]).fingerprint,
              catalog,
            }),
          }),
        },
        onError: {
          target: "listed",
          actions: assign({
            known: ({ context, event }) => ({
              fingerprint: "",
              catalog: { models: [], modes: [], ...context.known?.catalog, problem: messageOf(event.error) },
            }),
          }),
        },
      },
    },
    listed: {
      entry: [
        { type: "publish", params: ({ context }) => required(context.known) },
        emit(({ context }) => ({
          type: "refreshed",
          ids: firstBatch(context).map(({ id }) => id),
          catalog: required(context.known).catalog,
        })),
        assign({ waiting: ({ context }) => context.waiting.slice(firstBatch(context).length) }),
      ],
      always: "idle",
    },
  },
});
