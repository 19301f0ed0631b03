// Sessions that another program owns. The program is simulated; the host's side of its session is the real one.
import type { RuntimeSession, SessionListener } from "../../actors/host/runtime.ts";
import type { Owner, Sharing } from "../../actors/host/sharing.ts";
import { JoinedSession } from "../../actors/pi/bridge/joined-session.ts";
import type { Peer } from "../../machines/protocol/actor.ts";
import { type LiveState, sharedSession } from "../../machines/protocol/pi-bridge.ts";
import type { RuntimeEvent } from "../../machines/protocol/runtime.ts";
import { Life } from "./life.ts";
import { Session } from "./runtime.ts";
import type { SimulatedWorld } from "./world.ts";

/** A `pi` in a terminal. It outlives the host, and its link to the host can drop. */
export class SimulatedTerminal implements Owner {
  readonly thread: string;
  readonly session: Session;
  /** Whether the host has heard that this program owns the session. */
  noticed = false;
  /** While set, the program takes no step, as when its model is slow. */
  paused = false;
  /** Where the journal ended when a turn here last completed. */
  finishedAt = 0;
  readonly #world: SimulatedWorld;
  readonly #changed: () => void;
  readonly #followers = new Set<JoinedSession>();
  #state: LiveState = { base: 0, mark: 0, items: [], choice: {} };
  #hasRead = false;
  #link = Promise.withResolvers<Peer>();
  #linked = false;

  constructor(world: SimulatedWorld, thread: string, locator: string, changed: () => void) {
    this.#world = world;
    this.thread = thread;
    this.#changed = changed;
    const listener = { report: (event: RuntimeEvent) => this.#report(event) } as SessionListener;
    this.session = new Session(world.agent, new Life(world), listener, { thread, locator });
  }

  get working(): boolean {
    return this.#linked && this.#state.turn !== undefined;
  }

  /** What can happen next. A real `pi` refuses prompts if a worker wrote after it read the session, so this one reads last. */
  get steps(): (() => void)[] {
    const { host, agent } = this.#world;
    if (host && !this.noticed) return [() => this.notice()];
    if (!this.#hasRead) return agent.workersOn(this.session.locator!).length > 0 ? [] : [() => this.#read()];
    const steps = host && !this.#linked ? [() => this.#connect()] : [];
    const runs = this.session.busy && !this.paused;
    return runs ? [...steps, ...Array<() => void>(3).fill(() => this.session.step())] : steps;
  }

  notice(): void {
    if (!this.noticed) this.#changed();
    this.noticed = true;
  }

  launch(listener: SessionListener): RuntimeSession {
    const { life } = this.#world.host!;
    const peer = {
      ask: async () => {},
      send: (_: unknown, type: string, sent: any) => life.step() && take(type, sent),
    };
    const take = (type: string, { turn, prompt }: any): void => {
      if (type === "run") this.session.run(prompt);
      else if (type === "steer") this.session.steer(turn, prompt);
      else this.session.stop();
    };
    const isLinked = (): boolean => this.#linked;
    const reachable = {
      get peer() {
        return isLinked() ? (peer as never) : undefined;
      },
      reach: () => this.#link.promise.then(() => peer as never),
    };
    const follower: JoinedSession = new JoinedSession(reachable, listener, () => this.#followers.delete(follower));
    if (life.dead) return follower;
    this.#followers.add(follower);
    if (this.#linked) follower.catchUp(this.#state);
    return follower;
  }

  dropLink(): boolean {
    if (!this.#linked) return false;
    this.#linked = false;
    this.#link = Promise.withResolvers();
    for (const follower of this.#followers) follower.away();
    return true;
  }

  hostEnded(): void {
    this.#followers.clear();
    this.#linked = this.noticed = false;
    this.#link = Promise.withResolvers();
  }

  leave(): void {
    this.#linked = false;
    for (const follower of this.#followers) follower.left();
    this.#link.resolve(undefined as never);
    this.#changed();
  }

  #read(): void {
    const mark = this.#world.journalOf(this.thread).length;
    this.#state = { ...this.#state, base: mark, mark };
    this.#hasRead = true;
  }

  #connect(): void {
    // A new link starts from a snapshot, so nothing from before is still on its way.
    this.session.deliverAll();
    this.#linked = true;
    this.#link.resolve(undefined as never);
    for (const follower of this.#followers) follower.catchUp(this.#state);
    this.#changed();
  }

  #report(event: RuntimeEvent): void {
    this.#state = sharedSession.protocol.feed.fold(this.#state, { events: [event] });
    if (event.type === "turn-ended" && event.outcome.kind === "completed") this.finishedAt = this.#state.mark;
    if (!this.#linked) return;
    for (const follower of this.#followers) follower.hear([event]);
    if (event.type.startsWith("turn-") || (event.type === "item-added" && event.item.kind === "user")) this.#changed();
  }
}

/** Every terminal, and the runtime's `sharing` that tells the host of them. */
export class SimulatedTerminals {
  /** By their journals. */
  readonly open = new Map<string, SimulatedTerminal>();
  readonly #world: SimulatedWorld;
  readonly #last = new Map<string, SimulatedTerminal>();
  /** The threads that the host has yet to be told of, and those whose journals the index has yet to look at. */
  readonly #untold = new Set<string>();
  readonly #unindexed = new Set<string>();
  #listeners = new Set<(thread: string) => void>();

  constructor(world: SimulatedWorld) {
    this.#world = world;
  }

  get steps(): (() => void)[] {
    const { host } = this.#world;
    const index = (thread: string) => () => (this.#unindexed.delete(thread), host?.core.listed([thread], false));
    return [...[...this.open.values()].flatMap(({ steps }) => steps), ...(host ? [...this.#unindexed].map(index) : [])];
  }

  /** For a new life of the host. */
  sharing(): Sharing {
    const listeners = (this.#listeners = new Set());
    return {
      owner: (locator) => (this.open.get(locator)?.notice(), this.open.get(locator)),
      working: () => [...this.open.values()].filter(({ working }) => working).map(({ thread }) => thread),
      finishedSince: (locator, mark) => {
        const end = this.#world.agent.journals.get(locator)!.length;
        return end > mark && this.#last.get(locator)?.finishedAt === end;
      },
      subscribe: (changed) => (listeners.add(changed), () => listeners.delete(changed)),
    };
  }

  openOn(thread: string): boolean {
    const locator = this.#world.locatorOf(thread);
    if (locator === undefined || this.open.has(locator)) return false;
    const changed = (): void => void (this.#untold.add(thread), this.#unindexed.add(thread));
    const terminal = new SimulatedTerminal(this.#world, thread, locator, changed);
    this.open.set(locator, terminal);
    this.#last.set(locator, terminal);
    return true;
  }

  quit(terminal: SimulatedTerminal): true {
    this.open.delete(terminal.session.locator!);
    terminal.leave();
    return true;
  }

  /** Calls the host's listeners, which the real bridge does in the next task. Returns whether there was anything to tell. */
  tellHost(): boolean {
    const threads = [...this.#untold];
    this.#untold.clear();
    for (const thread of threads) for (const listener of this.#listeners) listener(thread);
    return threads.length > 0;
  }

  hostEnded(): void {
    this.#listeners.clear();
    for (const terminal of this.open.values()) terminal.hostEnded();
  }

  /** Holds after every step. A worker that was closing already may finish that. */
  assertOneWriter(): void {
    for (const [locator, { noticed, thread }] of this.open) {
      const writes = noticed && this.#world.agent.workersOn(locator).some(({ closing }) => !closing);
      this.#world.expect(!writes, `Tau runs a worker on ${thread}, which a terminal owns.`);
    }
  }
}
