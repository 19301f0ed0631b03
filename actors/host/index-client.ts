import { MessageChannel, Worker } from "node:worker_threads";
import type { Peer } from "../../machines/protocol/actor.ts";
import { indexer, indexOwner } from "../../machines/protocol/indexer.ts";
import type { SearchHit } from "../../machines/protocol/threads.ts";
import { pair } from "../../transports/pair.ts";
import { portChannel } from "../../transports/port.ts";
import { type Handlers, only } from "../../transports/served.ts";
import type { IndexerSetup } from "../indexer/serve.ts";
import type { Index } from "./core.ts";
import { type Child, Supervisor, type SupervisorOptions } from "./supervisor.ts";

interface IndexerThread extends Child {
  readonly peer: Peer;
}

/** The indexer, in a worker thread that is started again if it fails. */
export class IndexClient implements Index {
  readonly #supervisor: Supervisor<IndexerThread>;

  constructor(options: SupervisorOptions) {
    this.#supervisor = new Supervisor(options);
  }

  start(
    script: string,
    setup: IndexerSetup,
    handlers: Handlers<typeof indexOwner.protocol>,
    logError: (error: unknown) => void,
  ): void {
    this.#supervisor.start("indexer", (failed) => {
      const { port1, port2: port } = new MessageChannel();
      // A small young generation: the indexer's garbage is short-lived, and it stays for as long as the host.
      const worker = new Worker(script, {
        workerData: { setup, port },
        transferList: [port],
        resourceLimits: { maxYoungGenerationSizeMb: 4 },
      });
      worker.on("error", failed);
      const peer = pair(portChannel(port1), {
        directory: only(indexOwner, handlers),
        failed: logError,
        closed: () => {},
      });
      return { peer, stop: () => worker.terminate(), dispose: () => void worker.terminate() };
    });
  }

  catchUp(phase: "listing" | "reading", rescan?: boolean): Promise<void> {
    return this.#peer().ask(indexer, "catch-up", { phase, rescan });
  }

  search(text: string, limit: number): Promise<SearchHit[]> {
    return this.#peer().ask(indexer, "search", { text, limit });
  }

  stop(): Promise<void> {
    return this.#supervisor.stop();
  }

  #peer(): Peer {
    const peer = this.#supervisor.get("indexer")?.peer;
    if (!peer) throw new Error("The index keeps failing; the host's log says why. Run `tau quit` to start it anew.");
    return peer;
  }
}
