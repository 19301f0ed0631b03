// One thread's watch: its stored record, and the effects of its machine.
import { type KitStatus, messageOf, Prompt, readOnce, Refusal, Statechart, threadAt } from "tau/kit";
import { Folder, services } from "tau/kit/host";
import { type Actor, toPromise } from "xstate";
import { cancel, costOf, fire, limitReached, quoted } from "../triggers/host-api.ts";
import { fetched, type ThreadBranch } from "./branch.ts";
import { readComments, requireDiscussion } from "./discussion.ts";
import { type Forge, type Found, isOpen } from "./forge.ts";
import { HttpError } from "./http.ts";
import type { Place } from "./place.ts";
import { STATUS, type WatchOptions } from "./protocol.ts";
import { branchOf, commitForRequest, type RequestKit } from "./publishing.ts";
import { createRequest, planAt, presented } from "./request.ts";
import { type Finding, type Note, requestWatchMachine, type WatchContext, type WorkEnd } from "./watch-machine.ts";
import { endOf, Observer } from "./watch-observer.ts";
import type { Wake, WatchRecord } from "./watch-record.ts";
import { pauseMs, readSettings, type WatchSettings } from "./watch-settings.ts";
import { isGreen } from "./words.ts";

type Effects = Statechart.EffectsOf<typeof requestWatchMachine>;

/** The statuses that wait for this one, or that say nothing about the thread's work. */
const UNRELATED = [STATUS, "landing", "schedule", "after"];
const MAX_HANDLED = 5000;
const DUE: Finding = { kind: "due" };
const CHANGED: Finding = { kind: "changed" };
/** The refusals of a merge that pass by themselves. Gitea has no other way to say what a request waits for. */
const NOT_YET = /approv|review|status check|try again|was modified|out of date|does not match/i;

const over = (status: KitStatus): Finding => ({ kind: "over", status: { ...status, untilNextTurn: true } });

const waiting = (note: Note): Finding => ({ kind: "waiting", note, isNews: false });

function lacksLocalChanges(label: string): Finding {
  const detail = `${label} is ready to merge, but its folder has changes that were not pushed.`;
  return waiting({ label: `${label} lacks local changes`, detail, reason: "review" });
}

export class Watch implements Effects {
  readonly thread: string;
  readonly ended: Promise<unknown>;
  readonly #kit: RequestKit;
  readonly #save: (record: WatchRecord | undefined) => Promise<void>;
  readonly #actor: Actor<typeof requestWatchMachine>;
  #record: WatchRecord;
  #settings: WatchSettings;
  #observer: Observer | undefined;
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
    const { clock, inspect } = kit.host;
    const pause = (times: number): number =>
      Math.max(pauseMs(this.#settings, times), kit.forges.traffic.pauseMs(this.#observer?.place.host ?? ""));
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
    const settled = await host.peer.ask(threadAt(thread), "await-settled", { except: UNRELATED }, undefined, signal);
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
    try {
      const finding = await (this.#record.request ? this.#pushWork(signal) : this.#create(signal));
      signal.throwIfAborted();
      const done = { due: false, prompt: undefined, message: undefined, unattended: undefined, submitted: undefined };
      if (finding.kind === "changed") await this.#update(done);
      return finding;
    } catch (error) {
      if (!/^The repository's .* hook failed/.test(messageOf(error))) throw error;
      const text = `A Git hook refused the work.\n\n${quoted("Its output", messageOf(error))}\n\nFix what it reports.`;
      return { kind: "problem", wake: { cause: "A Git hook failed", text, about: [] } };
    }
  }

  async look(): Promise<Finding> {
    // A step that was cut short may have stored a prompt.
    if (this.#record.due) return DUE;
    try {
      this.#settings = await readSettings(this.#kit.host.peer);
      const { observer, found, label } = await this.#find();
      if (this.#record.merge) requireDiscussion(observer.forge, observer.place.provider, "it cannot merge by itself");
      return await observer.assess(found, label, this.#record, pauseMs(this.#settings, 0));
    } catch (error) {
      // The user may sign in again, or correct the remote.
      if (Refusal.is(error, "forbidden", "not-found")) this.#observer = undefined;
      throw error;
    }
  }

  async prepareWake({ cause, text, message, about, commentedOn }: Wake, signal: AbortSignal): Promise<Finding> {
    const limit = await this.#limitReached(cause);
    if (limit) return limit;
    const branch = await this.#branch();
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

  async mergeBase(_: unknown, signal: AbortSignal): Promise<Finding> {
    const [{ found, label }, branch] = [await this.#find(), await this.#branch()];
    if (await branch.hasMoreThan(found.head)) return lacksLocalChanges(label);
    signal.throwIfAborted();
    await branch.catchUp(this.#record.pushed);
    if (await branch.contains(found.base)) return waiting({ label: `${label} cannot be merged yet` });
    // Stored first, so that the merge is pushed after a crash too.
    await this.#update({ due: true, submitted: true });
    await branch.mergeBase(found.base);
    return DUE;
  }

  merge(head: string, signal: AbortSignal): Promise<Finding> {
    if (this.#record.checkedTree === undefined) return this.#merge(head, signal);
    // Otherwise two requests that were checked on the same base could both find it unchanged.
    const { host, into } = Statechart.required(this.#observer).place;
    return this.#kit.context.jobs.withLock(`the merges into ${host}/${into}`, () => this.#merge(head, signal));
  }

  /** Says whether a merge would now give the files that a landing has checked. If not, the landing checks again. */
  async #isAsChecked({ base, head }: Found): Promise<boolean> {
    const { checkedTree, pushed } = this.#record;
    if (checkedTree === undefined) return true;
    const { context, host } = this.#kit;
    const branch = await this.#branch();
    const cwd = Folder.projectOf((await readOnce(host.peer, threadAt(this.thread))).info.cwd);
    // The landing checks what the folder has.
    if ((await branch.head()) !== head) await branch.catchUp(pushed);
    const { commit } = await fetched(context, cwd, branch.place.remotes.into, base);
    if ((await context.git.at(cwd).trialMerge(commit, head)).tree === checkedTree) return true;
    if (this.#record.checkedTree === checkedTree) await this.#update({ outdatedTree: checkedTree });
    return false;
  }

  async #merge(head: string, signal: AbortSignal): Promise<Finding> {
    const { observer, found, label } = await this.#find();
    if (!isOpen(found)) return over(endOf(found, label));
    if (found.head !== head || !found.checks.every(isGreen)) return waiting({ label: `${label} waits for checks` });
    // The folder may be gone, or on another branch, and then it holds nothing that the request lacks.
    const branch = await this.#branch().catch(Refusal.ignore("invalid", "not-found"));
    if (await branch?.hasMoreThan(head)) return lacksLocalChanges(label);
    const method = this.#record.method ?? (await observer.forge.about()).methods[0];
    if (!method) throw new Refusal("forbidden", "You do not have permission to merge in this repository.");
    if (!(await this.#isAsChecked(found))) return waiting({ label: `${label} waits for the landing's check` });
    signal.throwIfAborted();
    try {
      await observer.forge.merge(found, method);
    } catch (error) {
      const detail = error instanceof HttpError ? error.message : "";
      if (/behind/.test(detail)) return { kind: "behind", head, note: { label: `Updating ${label}` }, isNews: false };
      if (!NOT_YET.test(detail)) throw error;
      return waiting({
        label: /approv/i.test(detail) ? `${label} waits for approval` : `${label} cannot be merged yet`,
        detail,
      });
    }
    // A forge that merges in the background shows it only later.
    const { found: after } = await this.#find();
    return isOpen(after) ? waiting({ label: `Merging ${label}` }) : over(endOf(after, label));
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

  async #limitReached(cause = "The host stopped during a turn"): Promise<Finding | undefined> {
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

  async #branch(): Promise<ThreadBranch> {
    const branch = await branchOf(this.#kit, this.thread);
    const watched = this.#record.request?.branch ?? branch.place.branch;
    if (branch.place.branch !== watched)
      throw new Refusal(
        "invalid",
        `The thread's folder is no longer on ${watched}. Switch back to continue the watch.`,
      );
    return branch;
  }

  async #find(): Promise<{ observer: Observer; found: Found; label: string }> {
    const { host, context, forges, summaries } = this.#kit;
    const { number, label, branch } = Statechart.required(this.#record.request);
    if (!this.#observer) {
      const cwd = Folder.projectOf((await readOnce(host.peer, threadAt(this.thread))).info.cwd);
      const place = await forges.locate(cwd, branch);
      this.#observer = new Observer(context, cwd, place, await forges.connect(place), () => host.clock.now());
    }
    const observer = this.#observer;
    const found = await observer.find(number);
    summaries.note(this.thread, presented(found, observer.place.provider.sigil));
    return { observer, found, label };
  }

  async #push(branch: ThreadBranch, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    await branch.push();
    await this.#update({ pushed: await branch.head() });
  }

  async #pushWork(signal: AbortSignal): Promise<Finding> {
    const { found, label } = await this.#find();
    if (!isOpen(found)) {
      const status = endOf(found, label);
      return over({ ...status, detail: `${status.detail} The changes of the last turn were not pushed.` });
    }
    const branch = await this.#branch();
    signal.throwIfAborted();
    await branch.commit(this.#record.message);
    await branch.catchUp(this.#record.pushed);
    await this.#push(branch, signal);
    return CHANGED;
  }

  async #create(signal: AbortSignal): Promise<Finding> {
    const branch = await this.#branch();
    const { place } = branch;
    const forge = await this.#kit.forges.connect(place);
    if (this.#record.merge) requireDiscussion(forge, place.provider, "it cannot merge by itself");
    let found = await forge.find();
    signal.throwIfAborted();
    if (!found || !isOpen(found)) {
      if (!(await commitForRequest(branch, forge)))
        return over({ state: "passed", label: `No changes, so no ${place.provider.noun}` });
      const { base, title, body } = await planAt(place, forge);
      await this.#update({ creating: true });
      await this.#push(branch, signal);
      signal.throwIfAborted();
      await createRequest({ peer: this.#kit.host.peer, thread: this.thread }, place, forge, {
        base,
        title,
        body,
        draft: false,
      });
      found = await forge.find();
      if (!found || !isOpen(found))
        throw new Refusal("failed", `The server does not list the new ${place.provider.noun} yet.`);
      await this.#update(await adopted(place, forge, found, false));
      return CHANGED;
    }
    await this.#update(await adopted(place, forge, found, !this.#record.creating));
    return this.#pushWork(signal);
  }
}

/** What a watch stores about its request. With `isOld`, the comments that it has so far wake nobody. */
export async function adopted(
  place: Place,
  forge: Forge,
  found: Found,
  isOld: boolean,
): Promise<Pick<WatchRecord, "request" | "handled" | "pushed">> {
  const { number, head } = found;
  const earlier = isOld && forge.discussion ? await readComments(forge.discussion, number) : [];
  const request = { number, label: `${place.provider.sigil}${number}`, branch: place.branch };
  const tracking = `refs/remotes/${place.remotes.from}/${place.branch}`;
  const pushed = (await place.runGit(["rev-parse", "--quiet", "--verify", tracking])) || head;
  return { request, handled: earlier.map(({ id }) => id), pushed };
}
