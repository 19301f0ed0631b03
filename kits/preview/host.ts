import { actors, defineTool, type HostPart, media, observers, serve } from "tau/kit/host";
import type * as z from "zod/mini";
import { removeScratchFolder } from "./folders.ts";
import type { Previews } from "./previews.ts";
import { previewProtocol } from "./protocol.ts";
import { Statuses } from "./statuses.ts";
import { TOOLS } from "./tools.ts";

export default (async (host) => {
  await removeScratchFolder(host.store);
  const statuses = new Statuses();
  let loading: Promise<Previews> | undefined;
  const previews = (): Promise<Previews> =>
    (loading ??= import("./previews.ts").then(({ Previews }) => new Previews(host, statuses)));

  return [
    ...Object.entries(TOOLS).map(([tool, { parameters, ...offer }]) =>
      defineTool({
        ...offer,
        name: `preview_${tool}`,
        parameters: parameters as z.ZodMiniType,
        run: async (call) => (await previews()).call(tool, call),
      }),
    ),
    actors.of((thread) => {
      const handlers = Object.keys(previewProtocol.messages).map((type) => [
        type,
        async (payload: object) => (await previews()).ask(thread, type, payload),
      ]);
      return serve(previewProtocol, Object.fromEntries(handlers) as never, statuses.feedOf(thread));
    }),
    media.of({
      list: async (thread) => (await previews()).screenshots.list(thread),
      read: async (thread, id) => (await previews()).screenshots.read(thread, id),
    }),
    observers.of(async (observed) => {
      if (observed.type === "thread-deleted") await (await previews()).remove(observed.thread);
    }),
  ];
}) satisfies HostPart;
