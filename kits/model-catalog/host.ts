import { hash } from "node:crypto";
import pLimit from "p-limit";
import { modelsOf } from "tau/kit";
import { actors, Feed, type HostPart, piStamp, serve, services } from "tau/kit/host";
import { waitFor } from "xstate";
import * as z from "zod/mini";
import { type CatalogEffects, createCatalogActor } from "./actor.ts";
import { serveDates } from "./dates-actor.ts";
import { download } from "./download.ts";
import { catalog, type Entry, keyOf } from "./format.ts";
import { modelCatalog, problem, type Status } from "./protocol.ts";
import { type Setup, setupFrom } from "./source.ts";

const memory = z.partial(z.object({ copy: catalog, url: z.string(), checkedAt: z.number(), problem }));

export default (async (host) => {
  const { peer, store, clock, signal, logged } = host;
  const check: CatalogEffects["check"] = (report, source) => {
    const abandon = new AbortController();
    // If the settings have changed unnoticed, reading them abandons this check before its request.
    void followSettings()
      .catch(logged("The model catalog's settings could not be read"))
      .then(async () => {
        const result = await download(source, abandon.signal);
        const at = clock.now();
        report("catalog" in result ? { type: "verified", at, ...result } : { type: "failed", at, ...result });
      });
    return () => abandon.abort();
  };
  const actor = createCatalogActor(
    { check, store: (context) => store.write(`key/${context.source?.key}`, context.memory) },
    clock,
  ).start();
  let setup: Setup = { overridden: [] };

  const entries = (): Entry[] => actor.getSnapshot().context.memory.copy?.models ?? [];
  const stamp = (): string | undefined =>
    entries().length > 0 ? hash("sha256", JSON.stringify(entries())) : undefined;
  const feed = new Feed<Status, Status>(() => {
    const now = actor.getSnapshot();
    const { copy, checkedAt, problem: failure } = now.context.memory;
    const resting = now.matches("off") ? "off" : now.matches("offline") ? "offline" : "on";
    return {
      state: now.hasTag("busy") ? "checking" : resting,
      reason: setup.reason,
      overridden: setup.overridden,
      revision: copy?.revision,
      models: entries().map(keyOf),
      problem: failure,
      checkedAt,
    };
  });

  async function readSettings(): Promise<void> {
    // Read without a project, so that no project can override it.
    const next = setupFrom(await peer.ask(services, "settings", {}), process.env);
    const stored = next.source && (await store.read(`key/${next.source.key}`, memory));
    setup = next;
    actor.send({ type: "configured", source: next.source, stored: stored ?? {} });
  }
  const readings = pLimit(1);
  const followSettings = (): Promise<void> => readings(readSettings);
  await followSettings();

  const updateList = (): Promise<unknown> => peer.ask(modelsOf("pi"), "refresh", {});
  let listed = stamp();
  actor.subscribe(() => {
    feed.publish(feed.snapshot());
    if (listed !== (listed = stamp())) updateList().catch(logged("The model list could not be refreshed"));
  });
  // Config files are watched only while a page is open, so each use reads the settings too.
  const changes = peer.watch(services);
  changes.subscribe(() => void followSettings().catch(logged("The model catalog's settings could not be read")));
  signal.addEventListener("abort", () => {
    changes.close();
    actor.stop();
  });

  const served = serve(
    modelCatalog.protocol,
    {
      entries,
      async refresh() {
        await followSettings();
        actor.send({ type: "refresh" });
        await waitFor(actor, (now) => !now.hasTag("busy"));
        await updateList();
        return feed.snapshot();
      },
    },
    feed,
  );
  const dates = serveDates(host);
  return [
    actors.of((path) => (path === "dates" ? dates : served)),
    piStamp.of(async () => {
      await followSettings();
      await waitFor(actor, (now) => !now.matches({ checking: "awaited" }));
      return stamp();
    }),
  ];
}) satisfies HostPart;
