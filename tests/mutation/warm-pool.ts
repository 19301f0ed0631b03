// Vitest starts a worker for each run, which takes many times as long as a mutant's tests. This pool keeps one.
import { EventEmitter } from "node:events";
import { type PoolOptions, type PoolRunnerInitializer, type PoolWorker, ThreadsPoolWorker } from "vitest/node";

let thread: ThreadsPoolWorker | undefined;
let isSetUp = false;
let modulesAreMutated = false;

/** One run's use of the thread. */
class Lease implements PoolWorker {
  readonly name = "warm";
  readonly #options: PoolOptions;
  readonly #replies = new EventEmitter();
  #config: object | undefined;

  constructor(options: PoolOptions) {
    this.#options = options;
  }

  async start(): Promise<void> {
    if (!thread) await (thread = new ThreadsPoolWorker(this.#options)).start();
  }

  async stop(): Promise<void> {
    for (const event of this.#replies.eventNames())
      for (const listener of this.#replies.listeners(event)) this.off(event as string, listener as never);
  }

  on(event: string, listener: (value: any) => void): void {
    this.#replies.on(event, listener);
    thread!.on(event, listener);
  }

  off(event: string, listener: (value: any) => void): void {
    this.#replies.off(event, listener);
    thread!.off(event, listener);
  }

  deserialize(data: unknown): unknown {
    return data;
  }

  send(message: any): void {
    if (message.type === "start") this.#config = message.context.config;
    if (message.type === "stop") this.#reply("stopped");
    else if (message.type === "start" && isSetUp) this.#reply("started");
    else thread!.send(message.type === "run" ? this.#withConfig(message) : message);
    isSetUp = true;
  }

  /** The config names the tests to run. A mutant in a module's top level needs fresh modules, and so does the next. */
  #withConfig(message: any): any {
    const isStatic = message.context.providedContext.mutantActivation === "static";
    const config = { ...this.#config, isolate: isStatic || modulesAreMutated };
    modulesAreMutated = isStatic;
    return { ...message, context: { ...message.context, config } };
  }

  #reply(type: string): void {
    queueMicrotask(() => this.#replies.emit("message", { type, __vitest_worker_response__: true }));
  }
}

export const warmPool: PoolRunnerInitializer = { name: "warm", createPoolWorker: (options) => new Lease(options) };
