import { join } from "node:path";
import { messageOf, Refusal, Statechart } from "tau/kit";
import { actors, Feed, type HostPart, serve, services } from "tau/kit/host";
import { waitFor } from "xstate";
import type { KitHost } from "../common/host-api.ts";
import type { Watcher } from "./download.ts";
import { Instances } from "./instances.ts";
import { antigravityServerMachine } from "./machine.ts";
import { antigravityServer, type Status, updateIn } from "./protocol.ts";
import { type Offer, offerFrom } from "./release.ts";
import { ServerFolder } from "./server-folder.ts";

const percentOf = (progress: Status["progress"]): number | undefined =>
  progress && Math.floor((100 * progress.done) / progress.total);

interface Server {
  status(): Status;
  download(): Promise<void>;
  remove(): Promise<void>;
  cancel(): void;
}

async function keepServer({ peer, signal, logged }: KitHost, publish: () => void): Promise<Server> {
  const own = (await peer.ask(services, "programs", {})).find(({ id }) => id === "antigravity");
  if (!own?.program.managed) throw new Error("There is no runtime antigravity whose server Tau keeps.");
  const folder = new ServerFolder(join(own.folder, own.program.managed));
  const instances = new Instances(peer, folder.executable);
  const offline = process.env.TAU_OFFLINE === "1";
  let offer: Offer = {};
  let progress: Status["progress"];
  let writing: Promise<unknown> | undefined;

  const watched = (abandoned: AbortSignal, step: (watcher: Watcher) => Promise<void>): Promise<void> => {
    progress = undefined;
    const progressed = (done: number, total: number): void => {
      if (percentOf(progress) !== percentOf((progress = { done, total }))) publish();
    };
    return (writing = step({ signal: abandoned, progressed }));
  };
  const actor = Statechart.createActorWith(antigravityServerMachine, {
    download: (release, abandoned) => watched(abandoned, (watcher) => folder.download(release, offline, watcher)),
    unpack: (release, abandoned) => watched(abandoned, (watcher) => folder.unpack(release, watcher)),
    pause: (report) => instances.pause(report),
    replace: () => folder.replace(),
    remove: () => folder.remove(),
    async tidy() {
      // A cancelled step may be in the middle of a write.
      await Promise.allSettled([writing]);
      await folder.tidy();
    },
    refreshCatalogs: () =>
      void instances.refreshCatalogs().catch(logged("Antigravity's models could not be refreshed")),
  });

  const status = (): Status => {
    const now = actor.getSnapshot();
    const step = (["idle", "downloading", "unpacking"] as const).find((name) => now.matches(name));
    const release = step !== "idle" && now.context.release ? now.context.release : offer.release;
    return {
      state: step ?? (now.matches({ changing: { pausing: "waiting" } }) ? "waiting" : "finishing"),
      goal: now.context.release ? "install" : "remove",
      progress: step === "downloading" || step === "unpacking" ? progress : undefined,
      executable: folder.executable,
      installed: folder.installed,
      offered: release && {
        version: release.version,
        sha256: release.sha256,
        size: release.size,
        from: new URL(release.url).host,
      },
      obstacle: offer.obstacle,
      problem: now.context.problem,
    };
  };
  const tidied = (): Promise<unknown> => waitFor(actor, (now) => !now.matches("tidying"));

  async function readOffer(): Promise<void> {
    // Read without a project, so that no project can override it.
    offer = offerFrom(await peer.ask(services, "settings", {}), `${process.platform}-${process.arch}`, offline);
    publish();
  }

  actor.start();
  await Promise.all([tidied(), readOffer()]);
  actor.subscribe(publish);
  const changes = peer.watch(services);
  changes.subscribe(() => void readOffer().catch(logged("Antigravity's release could not be read")));
  signal.addEventListener("abort", () => {
    changes.close();
    actor.stop();
    void Promise.allSettled([writing]).then(() => folder.close());
  });

  return {
    status,
    async download() {
      await Promise.all([tidied(), readOffer()]);
      const { release, obstacle } = offer;
      if (!release || obstacle) throw new Refusal("failed", obstacle ?? "There is no release to download.");
      actor.send({ type: "download", release });
    },
    async remove() {
      await tidied();
      if (!actor.getSnapshot().matches("idle"))
        throw new Refusal("busy", "Antigravity's server is being changed. Cancel that first.");
      actor.send({ type: "remove" });
    },
    cancel: () => actor.send({ type: "cancel" }),
  };
}

export default ((host) => {
  let server: Server | undefined;
  const feed = new Feed<Status | null, Status | null>(() => server?.status() ?? null);
  const publish = (): void => feed.publish(feed.snapshot());
  // This is not awaited, since `programs` answers only once every kit has started, including this one.
  const ready = keepServer(host, publish).then((kept) => (server = kept));
  ready.then(publish, (error: unknown) => feed.end(new Refusal("failed", messageOf(error))));
  const served = serve(
    antigravityServer.protocol,
    {
      download: async () => (await ready).download(),
      remove: async () => (await ready).remove(),
      cancel: async () => (await ready).cancel(),
      "newer-version": async () => updateIn((await ready).status()),
    },
    feed,
  );
  return [actors.of(() => served)];
}) satisfies HostPart;
