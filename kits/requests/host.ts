import { actors, Feed, type HostPart, jobKinds, observers, OPEN_WORK, serve, turnHooks } from "tau/kit/host";
import * as z from "zod/mini";
import type { Loaded } from "./handlers.ts";
import { requests, type ShownWatch, watches, watchOptions } from "./protocol.ts";
import { Summaries } from "./summaries.ts";

export default (async (host) => {
  const summaries = await Summaries.read(host);
  let watched: Record<string, ShownWatch> = {};
  const feed = new Feed<typeof watched, typeof watched>(() => watched);
  const publish = (all: typeof watched): void => {
    if (JSON.stringify(all) !== JSON.stringify(watched)) feed.publish((watched = all));
  };
  let loading: Promise<Loaded> | undefined;
  const load = (): Promise<Loaded> =>
    (loading ??= import("./handlers.ts").then((code) => code.load(host, summaries, publish)));
  // A watch goes on with no page open, but a host without one loads none of the forges' code.
  if (await host.store.read(OPEN_WORK, z.boolean())) await load();

  const handlers = Object.keys(requests.protocol.messages).map((type) => [
    type,
    async (...call: Parameters<Loaded["served"]["handlers"][string]>) =>
      (await load()).served.handlers[type]?.(...call),
  ]);
  const served = {
    protocol: requests.protocol,
    handlers: Object.fromEntries(handlers) as Loaded["served"]["handlers"],
    feed: summaries.feed,
  };
  const servedWatches = serve(watches.protocol, {}, feed);
  return [
    actors.of((path) => (path === "watches" ? servedWatches : served)),
    jobKinds.of(async () => (await load()).jobs),
    turnHooks.of({
      async begin({ thread, title, options }) {
        const wanted = watchOptions.safeParse(options).data;
        if (!wanted && !(thread in watched)) return;
        const { watches: all } = await load();
        const begun = wanted
          ? all.submit(thread, wanted, { unattended: true, submitted: undefined })
          : all.of(thread)?.turnBegins(title);
        await begun?.catch(host.logged("A turn could not be noted for its pull request"));
      },
      end: async () => {},
    }),
    observers.of(async (observed) => {
      await (await loading)?.watches.observe(observed);
      if (observed.type === "thread-deleted") await summaries.forget(observed.thread);
    }),
  ];
}) satisfies HostPart;
