import { join } from "node:path";
import type { Inspect } from "../../../machines/inspection/actor-tree.ts";
import type { Permission } from "../../../machines/kit/permissions.ts";
import type { Clock } from "../../../machines/protocol/clock.ts";
import { type Offers, part } from "../../../machines/protocol/kit-part.ts";
import { messageOf } from "../../../machines/protocol/refusal.ts";
import { memoryChannels } from "../../../transports/memory.ts";
import type { Directory, Served } from "../../../transports/served.ts";
import { runPart } from "../../kit/run-part.ts";
import type { Log } from "../../system/log.ts";
import type { RuntimeProcesses } from "../../system/runtime-processes.ts";
import { builtName } from "./build.ts";
import type { Package } from "./package.ts";
import { PartLink } from "./part-link.ts";
import { spawnPart } from "./part-process.ts";
import { kitStopped } from "./relay.ts";
import type { Windows } from "./windows.ts";

export interface KitDependencies {
  readonly clock: Clock;
  readonly log: Log;
  readonly inspect: Inspect;
  /** The built `kit-process.js`. */
  readonly runner: string;
  readonly tag: string;
  /** The folder for what is built of installed kits. */
  readonly builds: string;
  readonly windows: Windows;
  readonly loadBundled: (id: string) => Promise<unknown>;
  readonly directoryFor: (id: string, permissions: readonly Permission[]) => Directory;
}

export interface Running {
  /** Where it has a process of its own. */
  readonly pid?: number;
  readonly processes?: RuntimeProcesses;
  readonly link: PartLink;
  readonly started: Promise<Offers>;
  readonly actorAt: Directory;
  stop(): void;
}

export type PartKind = "host" | "worker" | "window";

export interface PartListener {
  readonly broke: (reason: string) => void;
  readonly busy?: (isBusy: boolean) => void;
}

interface PartOptions extends PartListener {
  readonly kind: PartKind;
  readonly manifest: Package["manifest"];
  /** None for a bundled kit. */
  readonly built: string | undefined;
  /** Makes the tag of its process differ from those of the kit's other processes. */
  readonly serial: number;
  readonly drivesAgent: boolean;
  /** What the part can reach. */
  readonly directory: Directory;
}

/** Runs a kit's part where it belongs: in the window, in the host itself, or in a process of its own. */
export function startPart(
  { log, runner, tag, loadBundled, windows, inspect }: KitDependencies,
  order: PartOptions,
): Running {
  const { kind, built, serial, drivesAgent, directory, broke, busy } = order;
  const { id, name, permissions } = order.manifest;
  const linkOver = (
    channel: ConstructorParameters<typeof PartLink>[0],
    closed: () => void,
    hung: () => void,
  ): PartLink =>
    new PartLink(channel, {
      // A bundled kit asks on the agent's behalf, so its name would tell the user nothing.
      asker: built === undefined ? "" : name,
      closed,
      hung,
      busy,
      directory,
      logError: (error) => {
        log.error(`A request of the kit ${id} failed`, { error });
        // Some of its events may be lost, including the end of its turn.
        if (drivesAgent) broke(messageOf(error));
      },
    });

  if (kind === "window") {
    const channel = windows.run(id, built && join(built, builtName(kind)));
    // A window part is not pinged, since it may be waiting for a dialog of its own.
    const link = linkOver(
      channel,
      () => broke("The window has closed."),
      () => {},
    );
    const started = link.peer.ask(part, "start", { id });
    return { link, started, actorAt: (path) => link.relays.at(path), stop: () => channel.close() };
  }
  if (built === undefined && kind === "host") {
    const [own, theirs] = memoryChannels();
    const { actorAt } = runPart(theirs, {
      load: () => loadBundled(id),
      inspectActor: (path, actor) => inspect(`kits/${id}/${path}`, actor),
      threw(error) {
        log.error(`The extension ${id} threw`, { error });
        broke(`It threw: ${messageOf(error)}`);
      },
      closed: () => {},
    });
    // A part in the host's own process cannot hang unless the host does.
    const link = linkOver(
      own,
      () => {},
      () => {},
    );
    const feeds = new Set<NonNullable<Served["feed"]>>();
    const noting = (path: string): Served => {
      const served = actorAt(path);
      for (const feed of feeds) if (!feed.watched) feeds.delete(feed);
      if (served.feed) feeds.add(served.feed);
      return served;
    };
    const stop = (): void => {
      own.close();
      for (const feed of feeds) feed.end(kitStopped());
    };
    return { link, actorAt: noting, stop, started: link.peer.ask(part, "start", { id }) };
  }
  const child = spawnPart({
    runner,
    log,
    args: built === undefined ? ["--worker-of", id] : [join(built, builtName(kind))],
    contained: built === undefined || drivesAgent ? undefined : { built, permissions },
    drivesAgent,
    tag: `${tag}kit-${id}-${serial}/`,
  });
  // A worker is not pinged, since it exists for long computations.
  const link = linkOver(
    child.channel,
    () => setTimeout(() => child.kill(), 200).unref(),
    () => kind === "host" && broke("It stopped responding."),
  );
  void child.exited.then(broke);
  return {
    link,
    pid: child.pid,
    processes: child.processes,
    actorAt: (path) => link.relays.at(path),
    stop: () => child.kill(),
    started: link.peer.ask(part, "start", { id }),
  };
}
