import { MessageChannel, Worker } from "node:worker_threads";
import type { Peer } from "../../machines/protocol/actor.ts";
import { indexer, indexOwner } from "../../machines/protocol/indexer.ts";
import type { SearchHit } from "../../machines/protocol/threads.ts";
import { pair } from "../../transports/pair.ts";
import { portChannel } from "../../transports/port.ts";
import { type Handlers, only } from "../../transports/served.ts";
import type { IndexerSetup } from "../indexer/serve.ts";
import { removeDatabase } from "./store/database.ts";
import { type Child, Supervisor, type SupervisorOptions } from "./supervisor.ts";
import type { Index } from "./threads-actor.ts";

/** These limits make V8 collect garbage early rather than grow, which matters because the indexer lives as long as the host. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 2, maxOldGenerationSizeMb: 512 };

interface IndexerThread extends Child {
  readonly peer: Peer;
}

export interface IndexClientOptions extends SupervisorOptions {
  readonly script: string;
  readonly setup: IndexerSetup;
  readonly handlers: Handlers<typeof indexOwner.protocol>;
  readonly reportFailed: (error: unknown) => void;
}

/** The indexer, in a worker thread that starts when it is first needed and again if it fails. */
export class IndexClient implements Index {
  readonly #options: IndexClientOptions;
  readonly #supervisor: Supervisor<IndexerThread>;
  #isStopped = false;

  constructor(options: IndexClientOptions) {
    this.#options = options;
    this.#supervisor = new Supervisor(options);
  }

  /** Lists the newest threads. The rest waits for `catchUp`. */
  listNewest(): void {
    this.#peer();
  }

  async catchUp(phase: "listing" | "reading", rescan?: boolean): Promise<void> {
    return this.#peer().ask(indexer, "catch-up", { phase, rescan });
  }

  /** Lists all threads in the background. It is no failure if the host quits first. */
  scan(failed: (error: unknown) => void): void {
    this.catchUp("listing").catch((error: unknown) => this.#isStopped || failed(error));
  }

  async search(text: string, limit: number): Promise<SearchHit[]> {
    return this.#peer().ask(indexer, "search", { text, limit });
  }

  async erase(threads: string[]): Promise<void> {
    const { setup, reportFailed } = this.#options;
    try {
      await this.#peer().ask(indexer, "erase", { threads });
    } catch (error) {
      // The index is a cache, so it can be deleted entirely, even when the disk is too full to rewrite it.
      reportFailed(error);
      await this.#supervisor.get("indexer")?.stop();
      this.#supervisor.remove("indexer");
      removeDatabase(setup.searchIndex);
      if (this.#supervisor.supervising) this.scan(reportFailed);
    }
  }

  /** An indexer that starts later finds the change by itself. */
  stored(thread: string): void {
    this.#supervisor.get("indexer")?.peer.send(indexer, "stored", { thread });
  }

  stop(): Promise<void> {
    this.#isStopped = true;
    return this.#supervisor.stop();
  }

  #peer(): Peer {
    if (!this.#supervisor.supervising)
      throw new Error("Search has stopped working. Run `tau quit` and start Tau again. Tau's log has the details.");
    return (this.#supervisor.get("indexer") ?? this.#supervisor.start("indexer", (failed) => this.#spawn(failed))).peer;
  }

  #spawn(failed: (error: unknown) => void): IndexerThread {
    const { script, setup, handlers, reportFailed } = this.#options;
    const { port1, port2: port } = new MessageChannel();
    const worker = new Worker(script, {
      workerData: { setup, port },
      transferList: [port],
      resourceLimits: RESOURCE_LIMITS,
    });
    worker.on("error", failed);
    const peer = pair(portChannel(port1), {
      directory: only(indexOwner, handlers),
      failed: reportFailed,
      closed: () => {},
    });
    return { peer, stop: () => worker.terminate(), dispose: () => void worker.terminate() };
  }
}
