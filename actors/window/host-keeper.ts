import { existsSync } from "node:fs";
import { basename } from "node:path";
import { waitFor } from "xstate";
import { ConfigView } from "../../machines/client/link/config-view.ts";
import { readOnce } from "../../machines/client/link/watching.ts";
import { createActorWith } from "../../machines/effects.ts";
import type { AllSettings } from "../../machines/host/settings.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { frame } from "../../machines/protocol/frames.ts";
import { host } from "../../machines/protocol/host.ts";
import { WINDOW_CLIENTS } from "../../machines/protocol/window-parts.ts";
import type { WindowState } from "../../machines/protocol/window.ts";
import { hostKeeperMachine, type KeeperEvent } from "../../machines/window/host-keeper.ts";
import type { QuitIntent, Survey } from "../../machines/window/quit.ts";
import type { Channel } from "../../transports/channel.ts";
import { decode, encode } from "../../transports/codec.ts";
import { dialFromNode } from "../../transports/node-socket.ts";
import { spawnHost } from "../cli/reach-host.ts";
import { stopHost } from "../cli/stop-host.ts";
import { connect } from "../client/connection.ts";
import type { Service } from "../service/service.ts";
import { realClock } from "../system/clock.ts";
import { ON_WINDOWS } from "../system/process-trees.ts";
import { type HostFile, originOf, readHostFile, type StatePaths } from "../system/state-folder.ts";
import { watchFolder } from "../system/watchers.ts";
import { runKitParts } from "./kit-parts.ts";

export interface HostKeeperOptions {
  readonly paths: StatePaths;
  readonly cli: string;
  readonly version: string;
  readonly safe: boolean;
  /** The window is on the service's invisible display, and only follows that host. */
  readonly unseen: boolean;
  /** Gives a bundled kit's window part. */
  readonly loadBundled: (id: string) => Promise<unknown>;
}

const dial = ({ port }: HostFile): Channel => dialFromNode(`ws://127.0.0.1:${port}/link`);

/** The window's host, and the window's own link to it. */
export class HostKeeper {
  readonly actor;
  readonly #options: HostKeeperOptions;
  #linked: { file: HostFile; peer: Peer; config: ConfigView } | undefined;
  #lastTried: string | undefined;
  #safe: boolean;
  #repairTried = false;

  constructor(options: HostKeeperOptions) {
    this.#options = options;
    this.#safe = options.safe;
    this.actor = createActorWith(
      hostKeeperMachine,
      {
        link: (report) => this.#link(report),
        watchForHost: (report) => this.#watchForHost(report),
        startHost: () => this.#start(),
        stopHost: async () => {
          await stopHost(options);
        },
      },
      { clock: realClock, input: { follows: options.unseen } },
    );
  }

  get state(): WindowState["host"] {
    const snapshot = this.actor.getSnapshot();
    const { log } = this.#options.paths;
    if (snapshot.matches("failed") || snapshot.matches("foreign"))
      return { status: "failed", reason: snapshot.context.reason, log };
    if (snapshot.matches("away")) return { status: "away", log };
    const file = snapshot.matches({ linked: "online" }) ? this.#linked?.file : undefined;
    return file ? { status: "online", origin: originOf(file), log } : { status: "starting", log };
  }

  setting<Key extends keyof AllSettings>(key: Key): AllSettings[Key] | undefined {
    return this.#linked?.config.get(key);
  }

  /** Waits for a host that is on its way. With none, there is nothing to stop. */
  async survey(): Promise<Survey> {
    await this.#settled();
    if (!this.#linked) return { working: 0, service: false, updateEndsService: false, stays: true, asks: false };
    const { peer, file } = this.#linked;
    return {
      working: await peer.ask(host, "working", {}),
      service: file.service === true,
      updateEndsService: (await this.#serviceThatUpdateEnds()) !== undefined,
      stays: this.setting("host.keepRunning") === true,
      asks: this.setting("confirm.quitWhileRunning") !== false,
    };
  }

  async stop(intent: QuitIntent): Promise<void> {
    await waitFor(this.actor, (snapshot) => !snapshot.hasTag("busy"));
    this.actor.send({ type: "leave" });
    const service = intent === "update" ? await this.#serviceThatUpdateEnds() : undefined;
    if (service || !readHostFile(this.#options.paths)?.service) await stopHost(this.#options);
    // It may have been waiting to take over. The updated app starts it again.
    await service?.act("stop");
  }

  async #serviceThatUpdateEnds(): Promise<Service | undefined> {
    if (!ON_WINDOWS) return undefined;
    const service = new (await import("../service/service.ts")).Service(this.#options);
    return service.definition?.runner === process.execPath ? service : undefined;
  }

  /** Joins the page to the host, and signs its hello. So the page holds no credential, and the window stores none. */
  relay(page: Channel): void {
    const life = new AbortController();
    let toHost: Channel | undefined;
    const open = async (greeting: Uint8Array): Promise<void> => {
      const said = frame.parse(decode(greeting)[0]);
      if (said.is !== "hello") return page.close();
      await this.#settled();
      const file = this.#linked && readHostFile(this.#options.paths);
      if (!file || life.signal.aborted) return page.close();
      toHost = dial(file);
      toHost.listen({ received: (packet) => page.send(packet, () => {}), closed: () => page.close() });
      toHost.send(encode({ ...said, client: "desktop", credential: { token: file.token } }), () => {});
    };
    page.listen({
      received: (packet) =>
        toHost
          ? toHost.send(packet, () => {})
          : void open(packet).catch((error: unknown) => {
              console.error("The page could not be linked to the host.", error);
              page.close();
            }),
      closed() {
        life.abort();
        toHost?.close();
      },
    });
  }

  async #settled(): Promise<void> {
    await waitFor(this.actor, () => this.state.status !== "starting");
  }

  async #start(): Promise<void> {
    const report = await spawnHost(this.#options, this.#safe);
    if ("error" in report) throw new Error(`It did not start: ${report.error}`);
    // Another start has the lock. That is an error only if that host never answers.
    if ("taken" in report)
      throw new Error(`Another Tau process is using ${this.#options.paths.folder}, but does not answer.`);
  }

  #link(report: (event: KeeperEvent) => void): () => void {
    const { paths, version, unseen, loadBundled } = this.#options;
    const lost = (): void => report({ type: "lost", quit: !existsSync(paths.hostFile), at: Date.now() });
    const file = readHostFile(paths);
    this.#lastTried = file?.token;
    if (!file) return (lost(), () => {});
    const life = new AbortController();
    const service = file.service === true;
    // The window then follows it to its restart.
    if (service && file.version !== version && !unseen && !this.#repairTried) {
      this.#repairTried = true;
      import("../service/repair.ts").then(({ repairService }) => repairService(this.#options)).catch(console.error);
    }
    const { peer, actor } = connect({
      dial: () => dial(file),
      credential: () => ({ token: file.token }),
      client: unseen ? WINDOW_CLIENTS.unseen : WINDOW_CLIENTS.seen,
      clock: realClock,
      sent: (event) => toParts(event),
    });
    const toParts = runKitParts(peer, life.signal, loadBundled);
    actor.subscribe((snapshot) => {
      if (snapshot.matches("outdated")) report({ type: "unintelligible", service, version: file.version });
      else if (!snapshot.matches("linked")) lost();
    });
    const config = new ConfigView(peer);
    const greet = async (): Promise<void> => {
      const [{ safe }, working] = await Promise.all([readOnce(peer, host), peer.ask(host, "working", {})]);
      if (life.signal.aborted) return;
      this.#safe = safe;
      this.#linked = { file, peer, config };
      report({ type: "welcomed", service, otherVersion: file.version !== version, working: working > 0 });
    };
    greet().catch(() => life.signal.aborted || report({ type: "unintelligible", service, version: file.version }));
    return () => {
      life.abort();
      this.#linked = undefined;
      actor.stop();
      peer.end("Tau has stopped.");
    };
  }

  #watchForHost(report: (event: KeeperEvent) => void): () => void {
    const { paths } = this.#options;
    const look = (): void => {
      const token = readHostFile(paths)?.token;
      if (token !== undefined && token !== this.#lastTried) report({ type: "appeared" });
    };
    const failed = (error: unknown): void => console.error("The state folder cannot be watched.", error);
    const stop = watchFolder(paths.folder, { names: [basename(paths.hostFile)], changed: look, failed });
    look();
    return stop;
  }
}
