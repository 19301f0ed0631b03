import type { Peer } from "../../machines/protocol/actor.ts";
import { threadAt } from "../../machines/protocol/thread.ts";
import type { Directory, Envelope, Served } from "../../transports/served.ts";
import type { Life } from "./life.ts";
import type { SimulatedWorld } from "./world.ts";

export interface Command {
  readonly id: string;
  readonly thread: string;
  readonly type: string;
  readonly payload: object;
}

/** The commands that clients give threads. It makes looking up a thread's address slow, and watches each handler run. */
export class Commands {
  /** The lookups that have yet to finish. */
  readonly lookups = new Set<() => void>();
  /** The commands whose handlers have been called and have not answered. */
  readonly running = new Map<string, Command>();
  readonly #world: SimulatedWorld;
  readonly #count: (what: string) => void;
  readonly #slowness: number;
  /** The commands that succeeded while their receipt could be stored. */
  readonly #done = new Set<string>();
  /** For each thread, the last command that released its held prompts. */
  readonly #releases = new Map<string, string>();
  readonly #begun = new Set<string>();
  /** In the order in which they were asked. */
  readonly #unanswered = new Set<{ peer: Peer; command: Command }>();

  constructor(world: SimulatedWorld, count: (what: string) => void, slowness: number) {
    this.#world = world;
    this.#count = count;
    this.#slowness = slowness;
  }

  /** A refusal is an answer too. */
  ask(peer: Peer, command: Command): true {
    const { id, thread, type, payload } = command;
    const asked = { peer, command };
    const answered = (): boolean => this.#unanswered.delete(asked);
    this.#unanswered.add(asked);
    peer.ask(threadAt(thread), type as never, payload as never, id).then(answered, answered);
    return true;
  }

  /** A page that is reloaded waits for no answer. */
  forget(peer: Peer): void {
    for (const asked of this.#unanswered) if (asked.peer === peer) this.#unanswered.delete(asked);
  }

  hostEnded(): void {
    this.lookups.clear();
    this.running.clear();
  }

  /** For one link. */
  around(directory: Directory, life: Life): Directory {
    return (path) => {
      if (!path.startsWith("thread/")) return directory(path);
      const watch = (served: Served): Served => this.#watched(served, path.slice("thread/".length), life);
      const find = (): Served | Promise<Served> => {
        const found = directory(path);
        return found instanceof Promise ? found.then(watch) : watch(found);
      };
      if (!this.#world.agent.misbehaves(this.#slowness)) return find();
      this.#count("slow lookup");
      return new Promise<void>((resolve) => this.lookups.add(resolve)).then(find);
    };
  }

  /** Call it when the system is at rest. */
  assertAllAnswered(): void {
    for (const { command } of this.#unanswered)
      this.#world.expect(false, `The command ${command.type} to ${command.thread} is never answered.`);
  }

  #watched(served: Served, thread: string, life: Life): Served {
    const handlerOf = (type: string) => (payload: object, envelope: Envelope) =>
      this.#run({ id: envelope.id, thread, type, payload }, life, () => served.handlers[type]!(payload, envelope));
    const get = (handlers: Served["handlers"], type: string) =>
      served.protocol.messages[type]!.once ? handlerOf(type) : handlers[type];
    return { ...served, handlers: new Proxy(served.handlers, { get }) };
  }

  /** One client's commands to one thread begin in the order in which it asked. */
  #checkOrder({ id, type, thread }: Command): void {
    const asks = [...this.#unanswered];
    const place = asks.findIndex(({ command }) => command.id === id);
    for (const { peer, command } of asks.slice(0, Math.max(place, 0))) {
      if (peer !== asks[place]!.peer || command.thread !== thread) continue;
      this.#world.expect(this.#begun.has(command.id), `The command ${type} overtook ${command.type}.`);
    }
  }

  #promptsToRun(thread: string): string[] {
    const open = this.#world.prompts().filter(({ state }) => state === "sent" || state === "waiting");
    return open.filter((prompt) => prompt.thread === thread).map(({ id }) => id);
  }

  async #run(command: Command, life: Life, handler: () => unknown): Promise<unknown> {
    if (life.dead) return handler();
    const [world, { id, type, thread }] = [this.#world, command];
    world.expect(!this.running.has(id), `A repeat of ${type} ran beside the first, which was still running.`);
    world.expect(!this.#done.has(id), `A repeat of ${type} ran after the first had been answered.`);
    if (!this.#begun.has(id)) this.#checkOrder(command);
    this.#begun.add(id);
    if (type === "resume" || type === "send-now") this.#releases.set(thread, id);
    const release = this.#releases.get(thread);
    const toStop = type === "stop" ? this.#promptsToRun(thread) : [];
    this.running.set(id, command);
    try {
      const answer = await handler();
      // The receipt is the host's next step.
      if (life.fuse === Infinity && !world.diskFull) this.#done.add(id);
      if (toStop.length > 0 && !life.dead && world.refusedWrites === 0 && this.#releases.get(thread) === release) {
        const left = this.#promptsToRun(thread).find((prompt) => toStop.includes(prompt));
        world.expect(!left, `A stop of ${thread} was answered, and ${left} is neither over nor held.`);
        this.#count("stopped turn");
      }
      return answer;
    } finally {
      if (this.running.get(id) === command) this.running.delete(id);
    }
  }
}
