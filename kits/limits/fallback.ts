// What the steps at a limit do to the thread.
import { firstState, modelsOf, readOnce, Refusal, type Statechart } from "tau/kit";
import { threadAt, Transcript } from "tau/kit";
import { services } from "tau/kit/host";
import type { AccessLevel } from "../access/protocol.ts";
import type { KitStatus, ThreadInfo, ThreadView } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { goalOptions } from "../goals/api.ts";
import { STATUS as CHECK } from "../goals/protocol.ts";
import { summaryOf } from "../handoff/api.ts";
import { cancel, fire } from "../triggers/host-api.ts";
import type { fallbackMachine } from "./machine.ts";
import { earlierReset, type Episode, type FallbackStep, isSame, MAX_RESETS, predecessorResetsFirst } from "./plan.ts";
import { type Step, successorAccess, successorOf, type Target } from "./plan.ts";
import { fallbacks, KIT, STATUS } from "./protocol.ts";
import { Successors } from "./successors.ts";

/** Nobody reads this summary before it is sent, so it can be longer than the one in a draft. */
const RECAP_LENGTH = 40_000;
/** Keeps a limited successor out of the inbox. The first thread goes on, or is in the inbox itself. */
const HANDED_BACK: KitStatus = { state: "passed", label: "Handed back", untilNextTurn: true };

export interface Episodes {
  of(thread: string): Episode;
  write(thread: string, episode: Episode | undefined): Promise<void>;
}

const isLimited = ({ phase, outcome }: ThreadInfo): boolean => !phase && outcome?.kind === "limited";
const lastPromptOf = ({ items }: ThreadView): string | undefined => items.findLast(({ kind }) => kind === "user")?.id;
const triggerOf = (step: FallbackStep): Record<"id" | "thread", string> => ({
  id: `fallback/${step.id}`,
  thread: successorOf(step),
});

export class Fallback implements Statechart.EffectsOf<typeof fallbackMachine> {
  readonly #host: KitHost;
  readonly #episodes: Episodes;
  readonly #thread: string;
  readonly #successors: Successors;
  /** The status that stays once this limit has been handled. */
  #result: KitStatus | undefined;

  constructor(host: KitHost, episodes: Episodes, thread: string) {
    this.#host = host;
    this.#episodes = episodes;
    this.#thread = thread;
    this.#successors = new Successors(host, thread);
  }

  async choose(_: unknown, signal: AbortSignal): Promise<Step | undefined> {
    const view = await this.#until(({ phase }) => !phase, signal);
    const { info } = view;
    if (!isLimited(info)) return undefined;
    const known = this.#episodes.of(this.#thread);
    const current = { runtime: info.runtime, model: info.model, resetsAt: info.outcome?.resetsAt };
    const episode = { ...known, tried: [...known.tried.filter((one) => !isSame(one, current)), current] };
    const store = async (step: Step, changes: Partial<Episode>): Promise<Step> => {
      signal.throwIfAborted();
      const limit = { ...known.limit, step, lastPrompt: lastPromptOf(view) };
      await this.#episodes.write(this.#thread, { ...episode, ...changes, limit });
      return step;
    };
    const settings = await this.#host.peer.ask(services, "settings", { cwd: info.cwd });
    const { data: listed } = fallbacks.safeParse(settings.fallbacks);
    if (!listed) {
      const detail = `"${KIT}/fallbacks" in kitSettings must be a list like [{ "runtime": "pi", "model": "provider/id" }].`;
      this.#result = { state: "failed", reason: "failed", label: "Invalid fallbacks", detail, untilNextTurn: true };
      return undefined;
    }
    // A prompt that went back to the queue is not in the transcript, so a summary would lack it.
    // A new thread would be outside the limits that a sub-agent's parent has set.
    const canHandOver = !info.parent && !view.queue.some(({ id }) => id === known.limit?.prompt);
    for (const fallback of listed.filter(({ runtime }) => canHandOver || runtime === info.runtime)) {
      const step = await this.#stepTo(fallback, info);
      if (step && !episode.tried.some((one) => isSame(one, step)))
        return store(step, { tried: [...episode.tried, { runtime: step.runtime, model: step.model }] });
    }
    if (settings.resumeAtReset === false || episode.resets >= MAX_RESETS) return undefined;
    const earlier = earlierReset(episode, current);
    const back = earlier && (await this.#stepTo(earlier, info));
    if (back) return store(back, { hasReturned: true });
    if (current.resetsAt === undefined || predecessorResetsFirst(episode, current)) return undefined;
    return store({ kind: "reset" }, { tried: [], hasReturned: false, resets: episode.resets + 1 });
  }

  async switchModel(step: Step): Promise<void> {
    if (step.kind === "reset") return;
    const { peer } = this.#host;
    const { info, queue } = await readOnce(peer, threadAt(this.#thread));
    if (!isLimited(info)) return;
    // The prompts that the limit has held take the model too.
    await peer.ask(threadAt(this.#thread), "resume", { model: step.model, held: queue.map(({ id }) => id) }, step.id);
    const detail = `${info.model ?? "Its model"} reached a usage limit, so the thread went on with ${step.model}.`;
    this.#result = { state: "passed", label: `Switched to ${step.label}`, detail };
  }

  async handOver(step: Step, signal: AbortSignal): Promise<boolean> {
    if (step.kind === "reset") return true;
    const { peer } = this.#host;
    const { runtime, model, label } = step;
    const successor = successorOf(step);
    const { info, items } = await Transcript.readWhole(peer, this.#thread);
    const { tried, resets, limit } = this.#episodes.of(this.#thread);
    const { cwd, addedFolders, mode } = info;
    const access = await this.#accessOn(runtime, info);
    const { knowsUpTo } = (await this.#successors.get(successor)) ?? {};
    const news = items.slice(items.findIndex(({ id }) => id === knowsUpTo) + 1);
    const text = summaryOf(info, "Another agent", news, RECAP_LENGTH);
    // This thread's goal checks the work, so the project's default check must not start a second loop there.
    const kitOptions = info.statuses?.[CHECK] && goalOptions({ check: "" });
    await this.#successors.save({ id: successor, knowsUpTo });
    if (this.#episodes.of(successor).tried.length === 0) await this.#episodes.write(successor, { tried, resets });
    signal.throwIfAborted();
    await fire(this.#host, {
      ...triggerOf(step),
      cause: `“${info.title}” reached a usage limit`,
      content: { text, model, mode, access, kitOptions, unattended: true, background: true },
      start: step.thread ? undefined : { cwd, addedFolders, runtime, title: text.split("\n", 1).join("") },
    }).catch(async (error: unknown) => {
      await this.#episodes.write(successor, undefined);
      throw error;
    });
    const detail = `It reached a usage limit, so its work went to ${label} in the thread ${successor}.`;
    await this.#show({ state: "running", label: `Continuing with ${label}`, detail });
    const settled = await peer
      .ask(threadAt(successor), "await-settled", {}, undefined, signal)
      .catch(Refusal.ignore("not-found"));
    if (!this.#episodes.of(successor).limit) await this.#episodes.write(successor, undefined);
    if (settled?.outcome && settled.outcome.kind !== "stopped") {
      // That agent is limited too, or cannot work. A prompt that stayed in its queue could later run beside this thread.
      await cancel(peer, triggerOf(step));
      if (settled.outcome.kind === "limited") await this.#show(HANDED_BACK, successor);
      return false;
    }
    if (settled?.succeeded) await this.#successors.save({ id: successor, knowsUpTo: limit?.lastPrompt });
    const view = await this.#until(({ phase }) => !phase, signal);
    // A prompt has come in the meantime, which the other thread knows nothing of.
    if (lastPromptOf(view) !== limit?.lastPrompt) return false;
    if (settled?.succeeded) await peer.ask(threadAt(this.#thread), "complete", {}, `complete/${step.id}`);
    const [state, verb] = settled?.succeeded ? (["passed", "Finished"] as const) : (["failed", "Failed"] as const);
    this.#result = { state, label: `${verb} with ${label}`, detail, untilNextTurn: true };
    await this.#episodes.write(this.#thread, { tried: [], resets: 0, limit });
    return true;
  }

  async awaitReset(_: unknown, signal: AbortSignal): Promise<void> {
    const { peer } = this.#host;
    // It is refused if the thread has gone on already.
    await peer.ask(threadAt(this.#thread), "resume-at-reset", { enabled: true }).catch(Refusal.ignore("invalid"));
    const detail = "It reached a usage limit, and goes on when that resets.";
    await this.#show({ state: "running", label: "Waiting for the reset", detail });
    await this.#until((info) => !isLimited(info) || !info.resumeAtReset, signal);
  }

  async cancel(step: Step | undefined): Promise<void> {
    const { peer } = this.#host;
    const gone = Refusal.ignore("not-found");
    if (step?.kind === "runtime") {
      // The prompt may still be on its way.
      await cancel(peer, triggerOf(step));
      await peer.ask(threadAt(successorOf(step)), "stop", {}).catch(gone);
    }
    await peer.ask(threadAt(this.#thread), "resume-at-reset", { enabled: false }).catch(gone);
  }

  async end(): Promise<void> {
    await this.#show(this.#result);
    const { limit: _handled, ...episode } = this.#episodes.of(this.#thread);
    const view = await readOnce(this.#host.peer, threadAt(this.#thread)).catch(Refusal.ignore("not-found"));
    const goesOn = view !== undefined && (view.info.phase !== undefined || view.info.queued > (view.info.held ?? 0));
    await this.#episodes.write(this.#thread, goesOn ? episode : undefined);
  }

  logFailure({ error }: { error: unknown }): void {
    this.#host.logged("Work could not go on at a usage limit")(error);
  }

  /** Returns nothing if that model cannot be used now, or lacks the thread's mode, such as Plan. */
  async #stepTo({ runtime, model: named }: Target, info: ThreadInfo): Promise<FallbackStep | undefined> {
    const catalog = await this.#host.peer
      .ask(modelsOf(runtime), "refresh", {})
      .catch(Refusal.ignore("not-found", "invalid"));
    if (!catalog || (catalog.program?.state ?? "ready") !== "ready") return undefined;
    const model = named ?? catalog.defaultModel;
    const found = catalog.models.find(({ key }) => key === model);
    const hasMode = (info.mode ?? "default") === "default" || catalog.modes.some(({ id }) => id === info.mode);
    const kind = runtime === info.runtime ? "model" : "runtime";
    if (!hasMode || (!found && (model !== undefined || kind === "model"))) return undefined;
    const step = { kind, runtime, model, id: crypto.randomUUID(), label: found?.name ?? runtime } as const;
    if (kind === "model") return step;
    const access = await this.#accessOn(runtime, info);
    return { ...step, thread: await this.#successors.findIdle({ ...info, runtime, access }) };
  }

  async #accessOn(runtime: string, info: ThreadInfo): Promise<AccessLevel> {
    const { network } = await this.#host.peer.ask(services, "policy", { cwd: info.cwd });
    return successorAccess(info, runtime, network !== "any");
  }

  #show(status: KitStatus | undefined, thread = this.#thread): Promise<void> {
    const change = { thread, name: STATUS, status };
    return this.#host.peer.ask(services, "set-status", change).catch(Refusal.ignore("not-found"));
  }

  #until(holds: (info: ThreadInfo) => boolean, signal: AbortSignal): Promise<ThreadView> {
    const watch = this.#host.peer.watch(threadAt(this.#thread));
    return firstState(watch, ({ info }) => holds(info), signal).finally(() => watch.close());
  }
}
