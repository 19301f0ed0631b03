// One thread's watch: its stored record, its status, and the prompts that it sends.
import { Prompt, Refusal, Statechart, threadAt } from "tau/kit";
import { services } from "tau/kit/host";
import { type Actor, toPromise } from "xstate";
import type { KitStatus } from "../common/api.ts";
import { limitTurn } from "../goals/host-api.ts";
import { cancel, costOf, fire, limitReached } from "../triggers/host-api.ts";
import { STATUS, type WatchOptions } from "./protocol.ts";
import type { RequestKit } from "./publishing.ts";
import { type Finding, requestWatchMachine, type WatchContext, type WorkEnd } from "./watch-machine.ts";
import type { Wake, WatchRecord } from "./watch-record.ts";
import { DUE, over, WatchedRequest } from "./watch-request.ts";
import { pauseMs, readSettings, type WatchSettings } from "./watch-settings.ts";

type Effects = Statechart.EffectsOf<typeof requestWatchMachine>;

/** The statuses that wait for this one, or that say nothing about the thread's work. */
const UNRELATED = [STATUS, "landing", "schedule", "after"];
const MAX_HANDLED = 5000;

export class Watch implements Effects {
  readonly thread: string;
  readonly ended: Promise<unknown>;
  readonly #kit: RequestKit;
  readonly #save: (record: WatchRecord | undefined) => Promise<void>;
  readonly #actor: Actor<typeof requestWatchMachine>;
  readonly #request: WatchedRequest;
  #record: WatchRecord;
  #settings: WatchSettings;
  #needsUser = false;
  #reported: Promise<unknown> = Promise.resolve();

  constructor(
    kit: RequestKit,
    thread: string,
    record: WatchRecord,
    settings: WatchSettings,
    save: (record: WatchRecord | undefined) => Promise<void>,
  ) {
    [this.#kit, this.thread, this.#record, this.#settings, this.#save] = [kit, thread, record, settings, save];
    this.#request = new WatchedRequest(kit, thread, {
      read: () => this.#record,
      update: (change) => this.#update(change),
    });
    const { clock, inspect } = kit.host;
    const pause = (times: number): number =>
      Math.max(pauseMs(this.#settings, times), kit.forges.traffic.pauseMs(this.#request.host ?? ""));
    this.#actor = Statechart.createActorWith(requestWatchMachine, this, {
      clock,
      input: { merge: record.merge, due: record.due, ending: record.ending, hasRequest: record.request !== undefined },
      delays: {
        poll: ({ context }: { context: WatchContext }) => pause(context.quiet),
        retry: ({ context }: { context: WatchContext }) => pause(2 * (context.failures - 1)),
      },
    });
    this.ended = toPromise(this.#actor);
    inspect(`request watch of ${thread}`, this.#actor);
  }

  get record(): WatchRecord {
    return this.#record;
  }

  /** Each of these resolves once the change and the thread's status are stored. */
  async start(): Promise<void> {
    this.#actor.start();
    await this.#reported;
  }

  async workBegins(change: Partial<WatchRecord>): Promise<void> {
    const saved = this.#update({ ...change, due: true });
    this.#actor.send({ type: "turn-began" });
    await Promise.all([saved, this.#reported]);
  }

  /** Work that no wake-up prompt has named is committed under the title of its first prompt. */
  turnBegins(title: string): Promise<void> {
    const { request, message } = this.#record;
    return this.workBegins({ message: message ?? (request && title), submitted: undefined });
  }

  /** The user has looked at the thread, so comments that the agent left alone no longer hold the merge back. */
  async setOptions({ merge, method }: WatchOptions, device: string | undefined): Promise<void> {
    const saved = this.#update({ merge, method, device, commentedOn: undefined });
    this.#actor.send({ type: "options-changed", merge });
    if (merge) this.reportWork();
    await Promise.all([saved, this.#reported]);
  }

  /** The user has answered these, or has sent them to the agent. */
  async markHandled(ids: readonly string[]): Promise<void> {
    await this.#update({ handled: [...this.#record.handled, ...ids], commentedOn: undefined });
    this.nudge();
  }

  nudge(): void {
    this.#actor.send({ type: "nudged" });
  }

  async stop(status?: KitStatus): Promise<void> {
    this.#actor.send({ type: "stop", status });
    await this.ended;
  }

  /** Leaves the record for the next host. */
  dispose(): void {
    this.#actor.stop();
  }

  report(status: KitStatus): void {
    this.#needsUser = status.reason === "failed";
    this.#reported = this.#setStatus(status).catch(this.#kit.host.logged("A watch's status could not be stored"));
  }

  reportWork(): void {
    // Otherwise each retry would take the thread out of the inbox, and put it back as new.
    if (this.#needsUser) return;
    const { request, prompt, round } = this.#record;
    const label = prompt
      ? `Fixing ${request?.label ?? "the commit"} (round ${round} of ${this.#settings.rounds})`
      : undefined;
    this.report({
      state: "running",
      label: label ?? (request ? `Watching ${request.label}` : "Pull request to follow"),
    });
  }

  deadline(send: (event: { type: "expired" }) => void): () => void {
    const { clock } = this.#kit.host;
    const left = this.#record.startedAt + this.#settings.days * 86_400_000 - clock.now();
    const timer = clock.setTimeout(() => send({ type: "expired" }), Math.max(0, left));
    return () => clock.clearTimeout(timer);
  }

  async awaitWork(_: unknown, signal: AbortSignal): Promise<WorkEnd> {
    const { thread } = this;
    const { host } = this.#kit;
    const { prompt } = this.#record;
    if (prompt) {
      // The prompt must not be sent before it is stored, and this may follow a write that failed or is under way.
      await this.#update({});
      signal.throwIfAborted();
      await fire(host, { id: prompt.id, thread, cause: prompt.cause, content: { text: prompt.text } });
    }
    const { costAtStart } = this.#record;
    const stopLooking =
      prompt && limitTurn(host, { thread, trigger: prompt.id, costAtStart, dollars: this.#settings.dollars });
    const settled = await host.peer
      .ask(threadAt(thread), "await-settled", { except: UNRELATED }, undefined, signal)
      .finally(stopLooking);
    if (settled.succeeded || this.#record.submitted) return "succeeded";
    return this.#record.unattended && settled.outcome?.reason === Prompt.HOST_STOPPED ? "cut-off" : "failed";
  }

  async resume(_: unknown, signal: AbortSignal): Promise<Finding> {
    const limit = await this.#limitReached();
    if (limit) return limit;
    // It counts as a round, so that a turn which takes the host down is not resumed without end.
    await this.#update({ round: this.#record.round + 1 });
    signal.throwIfAborted();
    await this.#kit.host.peer.ask(threadAt(this.thread), "resume", {});
    return DUE;
  }

  async publish(_: unknown, signal: AbortSignal): Promise<Finding> {
    const finding = await this.#request.publish(signal);
    signal.throwIfAborted();
    const done = { due: false, prompt: undefined, message: undefined, unattended: undefined, submitted: undefined };
    if (finding.kind === "changed") await this.#update(done);
    return finding;
  }

  async look(): Promise<Finding> {
    // A step that was cut short may have stored a prompt.
    if (this.#record.due) return DUE;
    this.#settings = await readSettings(this.#kit.host.peer);
    return this.#request.look(pauseMs(this.#settings, 0));
  }

  async prepareWake({ cause, text, message, about, commentedOn }: Wake, signal: AbortSignal): Promise<Finding> {
    const limit = await this.#limitReached(cause);
    if (limit) return limit;
    const branch = await this.#request.branch();
    const { request, pushed, startedAt } = this.#record;
    if (request && !this.#record.due) await branch.catchUp(pushed);
    signal.throwIfAborted();
    const round = this.#record.round + 1;
    const ending = branch.commits
      ? "Tau commits and pushes your changes when your turn ends."
      : "Commit your changes. Tau pushes them when your turn ends.";
    await this.#update({
      round,
      due: true,
      unattended: true,
      message: message ?? this.#record.message,
      commentedOn: commentedOn ?? this.#record.commentedOn,
      handled: [...this.#record.handled, ...about].slice(-MAX_HANDLED),
      prompt: {
        id: `requests ${this.thread} ${startedAt} ${round}`,
        cause: `${cause} (round ${round} of ${this.#settings.rounds})`,
        text: `${text}\n\n${ending} Do not push, and do not rewrite commits.`,
      },
    });
    return DUE;
  }

  mergeBase(_: unknown, signal: AbortSignal): Promise<Finding> {
    return this.#request.mergeBase(signal);
  }

  merge(head: string, signal: AbortSignal): Promise<Finding> {
    return this.#request.merge(head, signal);
  }

  async finish(status: KitStatus | undefined): Promise<void> {
    const { peer, logged } = this.#kit.host;
    const { prompt } = this.#record;
    await this.#update({ ending: { status } }).catch(logged("The end of a watch could not be stored"));
    try {
      if (prompt && status?.state === "failed") await cancel(peer, { id: prompt.id, thread: this.thread });
      await this.#setStatus(status).catch(Refusal.ignore("not-found"));
      await this.#save(undefined);
    } catch (error) {
      logged("A watch could not be ended")(error);
    }
  }

  #update(change: Partial<WatchRecord>): Promise<void> {
    if (change.due || change.merge) this.#needsUser = false;
    this.#record = { ...this.#record, ...change };
    return this.#save(this.#record);
  }

  #setStatus(status: KitStatus | undefined): Promise<void> {
    return this.#kit.host.peer.ask(services, "set-status", { thread: this.thread, name: STATUS, status });
  }

  async #limitReached(cause = "Tau stopped during a turn"): Promise<Finding | undefined> {
    const { peer, clock } = this.#kit.host;
    const { thread } = this;
    const { rounds, dollars, days } = this.#settings;
    if (this.#record.costAtStart === undefined) await this.#update({ costAtStart: await costOf(peer, thread) });
    const { round, startedAt, costAtStart = 0 } = this.#record;
    const limits = { rounds, dollars, minutes: Math.ceil(days * 1440) };
    const limit = await limitReached(peer, { thread, limits, round, startedAt, costAtStart, now: clock.now() });
    const reason =
      (["conflict", "check"] as const).find((word) => cause.includes(word)) ??
      (cause.includes("comment") ? "review" : "failed");
    return limit === undefined
      ? undefined
      : over({ state: "failed", label: "The watch gave up", detail: `${cause}. ${limit}`, reason });
  }
}
