import { setTimeout as sleep } from "node:timers/promises";
import { covers } from "../../../machines/kit/permissions.ts";
import { switchKeyOf } from "../../../machines/kit/switch.ts";
import { part } from "../../../machines/protocol/kit-part.ts";
import type { KitInfo } from "../../../machines/protocol/kits.ts";
import { Deletions } from "../store/deletions.ts";
import type { HostDependencies } from "../thread/dependencies.ts";
import { appliesIn, type Kits } from "./kits.ts";
import { KitRecords } from "./records.ts";

const OBSERVER_DEADLINE_MS = 30_000;

interface DeliveredDeletion {
  readonly kit: string;
  readonly thread: string;
}

/** Tells each kit about each permanently deleted thread at least once, however long the kit is off. */
export class KitDeletions {
  readonly #world: HostDependencies;
  readonly #kits: () => Kits;
  readonly #deletions: Deletions;

  constructor(world: HostDependencies, kits: () => Kits) {
    this.#world = world;
    this.#kits = kits;
    this.#deletions = new Deletions(world.database);
  }

  get hasUndelivered(): boolean {
    return this.#deletions.unheard().length > 0;
  }

  /** The names of the kits that cannot be told now. One that is off by default counts only if it has stored something. */
  switchedOff(cwd: string): string[] {
    const records = new KitRecords(this.#world.database);
    return this.#observers(cwd)
      .filter(({ status }) => status !== "on" && status !== "starting")
      .filter(
        (kit) => switchKeyOf(kit) === "extensions.disabled" || records.valuesUnder(kit.manifest.id, "").length > 0,
      )
      .map(({ manifest }) => manifest.name);
  }

  /** Tells the enabled kits, including about earlier deletions. Resolves with the deletions that they handled. */
  async tell(threads: readonly { id: string; cwd: string }[]): Promise<DeliveredDeletion[]> {
    await this.#kits().in(undefined, { start: false });
    this.#world.database.transaction(() => {
      for (const { id, cwd } of threads)
        for (const { manifest } of this.#observers(cwd)) this.#deletions.addUndelivered(manifest.id, id);
    });
    const on = this.#kits().list.kits.filter(({ status }) => status === "on" || status === "starting");
    const unheard = Map.groupBy(this.#deletions.unheard(), ({ kit }) => kit);
    const told = on.map(({ manifest: { id } }) => this.#tellKit(id, unheard.get(id) ?? []));
    return (await Promise.all(told)).flat();
  }

  /** Call it once the store is scrubbed, so that a crash before then leads to another pass. */
  confirm(heard: readonly DeliveredDeletion[]): void {
    this.#deletions.heard(heard);
  }

  /** The kits that may hold data of a thread in that folder. A kit that was never allowed has never run. */
  #observers(cwd: string): KitInfo[] {
    const records = new KitRecords(this.#world.database);
    return this.#kits().list.kits.filter(
      (kit) =>
        kit.manifest.host !== undefined &&
        covers(kit.manifest.permissions, "threads:read") &&
        appliesIn(cwd, kit) &&
        (kit.status !== "ungranted" || records.at(kit.folder)?.approvalHash !== undefined),
    );
  }

  async #tellKit(id: string, unheard: readonly DeliveredDeletion[]): Promise<DeliveredDeletion[]> {
    const heard: DeliveredDeletion[] = [];
    const failed = (error: unknown): void =>
      this.#world.logError(`The extension ${id} has not erased a deleted thread, and will be asked again`, error);
    const tellAll = async (): Promise<void> => {
      for (const deletion of unheard) {
        const link = await this.#kits().linkTo(id);
        const observed = { type: "thread-deleted" as const, thread: deletion.thread };
        await link.peer.ask(part, "notify-observers", { observed }).then(() => heard.push(deletion), failed);
      }
    };
    const late = sleep(OBSERVER_DEADLINE_MS, true, { ref: false });
    if (await Promise.race([tellAll().catch(failed), late])) failed("It did not finish within 30 seconds.");
    return [...heard];
  }
}
