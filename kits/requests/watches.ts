import { readOnce, Refusal, threadAt } from "tau/kit";
import { OPEN_WORK } from "tau/kit/host";
import type { KitStatus } from "../common/api.ts";
import type { ObservedEvent } from "../common/host-api.ts";
import { requireDiscussion } from "./discussion.ts";
import { isOpen } from "./forge.ts";
import type { ShownWatch, WatchOptions } from "./protocol.ts";
import { branchOf, type RequestKit } from "./publishing.ts";
import { type WatchRecord, watchRecord } from "./watch-record.ts";
import { adopted } from "./watch-request.ts";
import { DEFAULT_SETTINGS, readSettings } from "./watch-settings.ts";
import { Watch } from "./watch.ts";

const STORED = "watch/";
const STOPPED: KitStatus = {
  state: "failed",
  label: "Watch stopped",
  detail: "The watch was stopped.",
  untilNextTurn: true,
};

/** All watches of this host. `publish` is given their options whenever those change. */
export class Watches {
  readonly #kit: RequestKit;
  readonly #publish: (all: Record<string, ShownWatch>) => void;
  readonly #all = new Map<string, Watch>();
  /** The latest change of each thread's watch, so that two requests to start one cannot both do it. */
  readonly #changes = new Map<string, Promise<unknown>>();

  constructor(kit: RequestKit, publish: (all: Record<string, ShownWatch>) => void) {
    this.#kit = kit;
    this.#publish = publish;
    kit.host.signal.addEventListener("abort", () => this.#all.forEach((watch) => watch.dispose()));
  }

  async restore(): Promise<void> {
    for (const [thread, record] of await this.#kit.host.store.readAll(STORED, watchRecord))
      await this.#run(thread, record);
  }

  /** A watch that is ending counts as gone. */
  of(thread: string | undefined): Watch | undefined {
    const watch = thread === undefined ? undefined : this.#all.get(thread);
    return watch?.record.ending ? undefined : watch;
  }

  /** Watches the request that the thread's branch has. */
  watch(thread: string, options: WatchOptions, device?: string): Promise<void> {
    return this.#inOrder(thread, async (running) => {
      const { host, forges } = this.#kit;
      await readSettings(host.peer);
      // Taking the permission to merge back must not depend on the forge.
      if (running && (!options.merge || !running.record.request)) return running.setOptions(options, device);
      const { place } = await branchOf(this.#kit, thread);
      const forge = await forges.connect(place);
      if (options.merge) requireDiscussion(forge, place.provider, "it cannot merge by itself");
      if (options.method && !(await forge.about()).methods.includes(options.method))
        throw new Refusal("invalid", `This repository does not allow the merge method ${options.method}.`);
      if (running) return running.setOptions(options, device);
      const found = await forge.find();
      if (!found || !isOpen(found))
        throw new Refusal("not-found", `${place.branch} has no open ${place.provider.noun}.`);
      const request = await adopted(place, forge, found, true);
      const { info } = await readOnce(host.peer, threadAt(thread));
      await this.#begin(thread, { ...options, ...request, device, due: info.phase !== undefined });
    });
  }

  /** Has the thread's work published once it has ended. An earlier permission to merge stays. */
  submit(thread: string, options: WatchOptions, more: Partial<WatchRecord>): Promise<void> {
    return this.#inOrder(thread, async (running) => {
      if (!running) return this.#begin(thread, { ...options, ...more, due: true });
      await running.workBegins(more);
      if (options.merge) await running.setOptions(options, more.device);
    });
  }

  async unwatch(thread: string, status?: KitStatus): Promise<void> {
    // At once, since an earlier change may be waiting for the forge. That change may still start a watch.
    await Promise.all([this.of(thread)?.stop(status), this.#inOrder(thread, async (running) => running?.stop(status))]);
  }

  async observe(observed: ObservedEvent): Promise<void> {
    if (observed.type === "stop-asked") await this.unwatch(observed.thread, STOPPED);
    if (observed.type === "thread-deleted") await this.unwatch(observed.thread);
    if (observed.type !== "device-revoked") return;
    for (const { thread, record } of this.#all.values())
      if (record.device === observed.device) await this.unwatch(thread, STOPPED);
  }

  async #inOrder(thread: string, change: (running: Watch | undefined) => Promise<void>): Promise<void> {
    const done = Promise.allSettled([this.#changes.get(thread)]).then(async () => {
      if (!this.of(thread)) await this.#all.get(thread)?.ended;
      return change(this.of(thread));
    });
    this.#changes.set(thread, done);
    await done.finally(() => this.#changes.get(thread) === done && this.#changes.delete(thread));
  }

  async #begin(thread: string, given: WatchOptions & Partial<WatchRecord> & { due: boolean }): Promise<void> {
    const record = { handled: [], round: 0, startedAt: this.#kit.host.clock.now(), ...given };
    await this.#run(thread, record, true);
  }

  async #run(thread: string, record: WatchRecord, isNew = false): Promise<void> {
    const { peer, logged } = this.#kit.host;
    // A wrong setting is reported by the watch's first look.
    const settings = (await readSettings(peer).catch(Refusal.ignore("invalid"))) ?? DEFAULT_SETTINGS;
    const watch = new Watch(this.#kit, thread, record, settings, (changed) => this.#save(thread, changed));
    this.#all.set(thread, watch);
    if (isNew)
      await this.#save(thread, record).catch(
        (error: unknown) => (this.#all.delete(thread), Promise.reject(error as Error)),
      );
    this.#announce();
    watch.ended.catch(logged("A watch has failed"));
    // Otherwise `tau wait` could return before the first look at the forge has reported anything.
    if (isNew && record.merge) watch.reportWork();
    await watch.start();
  }

  async #save(thread: string, record: WatchRecord | undefined): Promise<void> {
    const { store } = this.#kit.host;
    if (!record) this.#all.delete(thread);
    this.#announce();
    // These reach the store in this order, so no record is ever without the mark that starts the kit with the host.
    await Promise.all([
      record && store.write(OPEN_WORK, true),
      store.write(STORED + thread, record),
      this.#all.size === 0 && store.write(OPEN_WORK, undefined),
    ]);
  }

  #announce(): void {
    const running = [...this.#all.values()].filter(({ record }) => !record.ending);
    this.#publish(
      Object.fromEntries(
        running.map(({ thread, record: { merge, method, outdatedTree } }) => [thread, { merge, method, outdatedTree }]),
      ),
    );
  }
}
