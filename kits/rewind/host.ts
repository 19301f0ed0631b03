import { actors, type HostPart, jobKinds, observers, serve, turnHooks } from "tau/kit/host";
import type { Checkpoints } from "./open.ts";
import { rewinding } from "./protocol.ts";

export default ((host) => {
  let opening: Promise<Checkpoints> | undefined;
  // It opens on first use, so that the host's start is not slowed. A failure, such as a full disk, is tried again.
  const open = (): Promise<Checkpoints> =>
    (opening ??= import("./open.ts")
      .then(({ openCheckpoints }) => openCheckpoints(host))
      .catch((error: unknown) => {
        opening = undefined;
        throw error;
      }));

  const served = serve(rewinding.protocol, {
    preview: async ({ thread, ...to }) => (await open()).rewinder.preview(thread, to),
    rewind: async ({ thread, ...choice }, { id }) => (await open()).rewinder.rewind(thread, choice, id),
    "preview-undo": async ({ thread }) => (await open()).rewinder.previewUndo(thread),
    undo: async ({ thread, keep }, { id }) => (await open()).rewinder.undo(thread, keep, id),
    turns: async ({ thread, cwd }) =>
      (await (await open()).turns(thread, cwd)).map(({ turn, title, at, files }) => ({ turn, title, at, files })),
    "turn-diff": async ({ thread, turn, cwd }) => (await open()).diff(thread, turn, cwd),
    "turn-blob": async ({ thread, turn, id, cwd }) => (await open()).blob(thread, turn, id, cwd),
    "turn-files": async ({ thread, at }) => (await open()).files(thread, at),
  });
  // A throw would switch the kit off. What failed is said by the next preview, or tried again after the next turn.
  const unasked = (work: (checkpoints: Checkpoints) => void | Promise<void>): Promise<void> =>
    open().then(work).catch(host.logged("Checkpoints could not be kept"));
  return [
    actors.of(() => served),
    jobKinds.of(async () => Object.values((await open()).rewinder.jobs)),
    turnHooks.of({
      begin: (start) => unasked(({ recorder }) => recorder.begin(start)),
      beforeTool: (thread) => unasked(({ attributor }) => attributor.beforeTool(thread)),
      end: (thread) => unasked(({ recorder }) => recorder.end(thread)),
    }),
    observers.of(async (event) => {
      if (event.type === "files-written" && opening) await unasked(({ recorder }) => recorder.noteSaved(event.paths));
      if (event.type === "terminal-used" && opening) await unasked(({ attributor }) => attributor.terminalUsed(event));
      if (event.type === "tool-ended" && opening) await unasked(({ attributor }) => attributor.toolEnded(event.thread));
      // If this fails, the host asks again later.
      if (event.type === "thread-deleted") await (await open()).forget(event.thread);
      if (event.type === "turn-ended") await unasked((checkpoints) => checkpoints.prune());
    }),
  ];
}) satisfies HostPart;
