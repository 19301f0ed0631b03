import { readOnce, Refusal, settledOf, Statechart, threadAt } from "tau/kit";
import { GitContext } from "tau/kit/git";
import { services } from "tau/kit/host";
import type { Actor } from "xstate";
import type { KitStatus, ThreadView } from "../common/api.ts";
import type { JobKind, KitHost } from "../common/host-api.ts";
import { mergeJob } from "../workspace/host-api.ts";
import { chainMachine, type Standing } from "./machine.ts";
import { type ChainOptions, chainOptions, KIT, STATUS } from "./protocol.ts";
import { takeOverWork } from "./work.ts";

type Watched = { status: "loading" } | { status: "refused" } | { status: "ready"; state: ThreadView };

const CYCLE = {
  type: "other-failed",
  detail: "It waits for a thread that is waiting for this one. Start one of them without the other.",
} as const;

function standingOf(own: ThreadView, others: readonly Watched[]): Standing | undefined {
  const running = own.info.phase ? ["its current turn"] : [];
  for (const other of others) {
    if (other.status === "loading") return undefined;
    if (other.status === "refused") return { type: "other-failed", detail: "A thread that it waits for was deleted." };
    const { info, items } = other.state;
    const ended = settledOf(info);
    const settled = ended?.succeeded && items.length === 0 ? { succeeded: false, reason: "It never ran." } : ended;
    if (!settled) running.push(`“${info.title}”`);
    else if (!settled.succeeded)
      return { type: "other-failed", detail: `It waits for “${info.title}”, which did not succeed. ${settled.reason}` };
  }
  if (running.length === 0) return { type: "others-succeeded" };
  return { type: "others-running", detail: `It waits for ${new Intl.ListFormat("en-GB").format(running)}.` };
}

/** The prompts that are waiting for other threads. */
export class Chains {
  readonly #host: KitHost;
  readonly #context: GitContext;
  readonly #actors = new Map<string, Actor<typeof chainMachine>>();
  /** The threads that each waiting thread waits for. */
  readonly #awaited = new Map<string, readonly string[]>();

  constructor(host: KitHost) {
    this.#host = host;
    this.#context = new GitContext(host);
    host.signal.addEventListener("abort", () => this.#actors.forEach((actor) => actor.stop()));
  }

  get jobs(): JobKind[] {
    return [mergeJob(this.#context)];
  }

  async promptBlocked(thread: string, prompt: string): Promise<void> {
    const { peer, clock, inspect, signal } = this.#host;
    const view = await readOnce(peer, threadAt(thread));
    const { blocked } = view.queue.find(({ id }) => id === prompt) ?? {};
    if (blocked?.kit !== KIT || signal.aborted) return;
    const { data: options } = chainOptions.safeParse(blocked.options);
    const failed = (label: string, detail: string, reason?: KitStatus["reason"]): void =>
      this.#show(thread, { state: "failed", label, detail, reason });
    if (!options) return failed("Cannot start", "The list of threads that it waits for is not valid.", "failed");
    const actor = Statechart.createActorWith(
      chainMachine,
      {
        follow: (send) => this.#follow(thread, prompt, options, send),
        takeOverWork: (_, ended) => takeOverWork(this.#context, thread, options, ended),
        release: async () => {
          this.#show(thread);
          await peer.ask(threadAt(thread), "unblock", { prompt });
        },
        showWaiting: (detail) => this.#show(thread, { state: "watching", label: "Chained", detail }),
        showFailed: (detail) => failed("Blocked", detail, "failed"),
        showStuck: (detail) => failed("Cannot merge", detail, "conflict"),
        showUnblocked: () => this.#show(thread),
      },
      { clock },
    );
    this.#actors.get(thread)?.stop();
    this.#actors.set(thread, actor);
    actor.subscribe({ complete: () => this.#actors.get(thread) === actor && this.#actors.delete(thread) });
    inspect(thread, actor);
    actor.start();
  }

  #show(thread: string, status?: KitStatus): void {
    const { peer, logged } = this.#host;
    peer
      .ask(services, "set-status", { thread, name: STATUS, status: status && { ...status, untilNextTurn: true } })
      .catch(Refusal.ignore("not-found"))
      .catch(logged("A waiting thread's status could not be set"));
  }

  #waitsForItself(thread: string): boolean {
    const reached = new Set(this.#awaited.get(thread));
    // Iterating over a set also visits what is added to it meanwhile.
    for (const other of reached) for (const next of this.#awaited.get(other) ?? []) reached.add(next);
    return reached.has(thread);
  }

  #follow(
    thread: string,
    prompt: string,
    { after }: ChainOptions,
    send: (event: Standing | { type: "unblocked" }) => void,
  ): () => void {
    const { peer } = this.#host;
    const own = peer.watch(threadAt(thread));
    const ids = after.map(({ id }) => id);
    const others = ids.map((id) => peer.watch(threadAt(id)));
    this.#awaited.set(thread, ids);
    let last: string | undefined;
    const look = (): void => {
      if (own.current.status === "loading") return;
      if (own.current.status === "refused" || own.current.state.info.blocked?.prompt !== prompt)
        return send({ type: "unblocked" });
      const standing = this.#waitsForItself(thread)
        ? CYCLE
        : standingOf(
            own.current.state,
            others.map(({ current }) => current),
          );
      if (!standing || JSON.stringify(standing) === last) return;
      last = JSON.stringify(standing);
      send(standing);
    };
    for (const watch of [own, ...others])
      watch.subscribe((event) => (!event || event.type === "info-changed") && look());
    return () => {
      this.#awaited.delete(thread);
      for (const watch of [own, ...others]) watch.close();
    };
  }
}
