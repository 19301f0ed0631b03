// What a watch does in Git and on the forge: publishing the work, looking at the request, and merging it.
import { messageOf, readOnce, Refusal, Statechart, threadAt } from "tau/kit";
import { Folder } from "tau/kit/host";
import type { KitStatus } from "../common/api.ts";
import { quoted } from "../triggers/host-api.ts";
import { fetched, type ThreadBranch } from "./branch.ts";
import { readComments, requireDiscussion } from "./discussion.ts";
import { type Forge, type Found, isOpen } from "./forge.ts";
import { HttpError } from "./http.ts";
import type { Place } from "./place.ts";
import { branchOf, commitForRequest, type RequestKit } from "./publishing.ts";
import { createRequest, planAt, presented } from "./request.ts";
import type { Finding, Note } from "./watch-machine.ts";
import { endOf, Observer } from "./watch-observer.ts";
import type { StoredRecord, WatchRecord } from "./watch-record.ts";
import { isGreen } from "./words.ts";

export const DUE: Finding = { kind: "due" };
const CHANGED: Finding = { kind: "changed" };
/** The refusals of a merge that pass by themselves. Gitea has no other way to say what a request waits for. */
const NOT_YET = /approv|review|status check|try again|was modified|out of date|does not match/i;

export const over = (status: KitStatus): Finding => ({ kind: "over", status: { ...status, untilNextTurn: true } });

const waiting = (note: Note): Finding => ({ kind: "waiting", note, isNews: false });

function lacksLocalChanges(label: string): Finding {
  const detail = `${label} is ready to merge, but its folder has changes that were not pushed.`;
  return waiting({ label: `${label} lacks local changes`, detail, reason: "review" });
}

export class WatchedRequest {
  readonly #kit: RequestKit;
  readonly #thread: string;
  readonly #stored: StoredRecord;
  #observer: Observer | undefined;

  constructor(kit: RequestKit, thread: string, stored: StoredRecord) {
    [this.#kit, this.#thread, this.#stored] = [kit, thread, stored];
  }

  /** The forge's host, once it has been contacted. */
  get host(): string | undefined {
    return this.#observer?.place.host;
  }

  get #record(): WatchRecord {
    return this.#stored.read();
  }

  async publish(signal: AbortSignal): Promise<Finding> {
    try {
      return await (this.#record.request ? this.#pushWork(signal) : this.#create(signal));
    } catch (error) {
      if (!/^The repository's .* hook failed/.test(messageOf(error))) throw error;
      const id = `${await (await this.branch()).version()} hook`;
      // The agent has been told already, and has changed nothing.
      if (this.#record.handled.includes(id)) throw new Refusal("invalid", messageOf(error));
      const text = `A Git hook refused the work.\n\n${quoted("Its output", messageOf(error))}\n\nFix what it reports.`;
      return { kind: "problem", wake: { cause: "A Git hook failed", text, about: [id] } };
    }
  }

  async look(pollMs: number): Promise<Finding> {
    try {
      const { observer, found, label } = await this.#find();
      if (this.#record.merge) requireDiscussion(observer.forge, observer.place.provider, "it cannot merge by itself");
      return await observer.assess(found, label, this.#stored, pollMs);
    } catch (error) {
      // The user may sign in again, or correct the remote.
      if (Refusal.is(error, "forbidden", "not-found")) this.#observer = undefined;
      throw error;
    }
  }

  async mergeBase(signal: AbortSignal): Promise<Finding> {
    const [{ found, label }, branch] = [await this.#find(), await this.branch()];
    if (await branch.hasMoreThan(found.head)) return lacksLocalChanges(label);
    signal.throwIfAborted();
    await branch.catchUp(this.#record.pushed);
    if (await branch.contains(found.base)) return waiting({ label: `${label} cannot be merged yet` });
    // Stored first, so that the merge is pushed after a crash too.
    await this.#stored.update({ due: true, submitted: true });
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
    const branch = await this.branch();
    const cwd = Folder.projectOf((await readOnce(host.peer, threadAt(this.#thread))).info.cwd);
    // The landing checks what the folder has.
    if ((await branch.head()) !== head) await branch.catchUp(pushed);
    const { commit } = await fetched(context, cwd, branch.place.remotes.into, base);
    if ((await context.git.at(cwd).trialMerge(commit, head)).tree === checkedTree) return true;
    if (this.#record.checkedTree === checkedTree) await this.#stored.update({ outdatedTree: checkedTree });
    return false;
  }

  async #merge(head: string, signal: AbortSignal): Promise<Finding> {
    const { observer, found, label } = await this.#find();
    if (!isOpen(found)) return over(endOf(found, label));
    if (found.head !== head || !found.checks.every(isGreen)) return waiting({ label: `${label} waits for checks` });
    // The folder may be gone, or on another branch, and then it holds nothing that the request lacks.
    const branch = await this.branch().catch(Refusal.ignore("invalid", "not-found"));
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

  async branch(): Promise<ThreadBranch> {
    const branch = await branchOf(this.#kit, this.#thread);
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
      const cwd = Folder.projectOf((await readOnce(host.peer, threadAt(this.#thread))).info.cwd);
      const place = await forges.locate(cwd, branch);
      this.#observer = new Observer(context, cwd, place, await forges.connect(place), () => host.clock.now());
    }
    const observer = this.#observer;
    const found = await observer.find(number);
    summaries.note(this.#thread, presented(found, observer.place.provider.sigil));
    return { observer, found, label };
  }

  async #push(branch: ThreadBranch, signal: AbortSignal): Promise<void> {
    await branch.refuseSecrets();
    signal.throwIfAborted();
    await branch.push();
    await this.#stored.update({ pushed: await branch.head() });
  }

  async #pushWork(signal: AbortSignal): Promise<Finding> {
    const { found, label } = await this.#find();
    if (!isOpen(found)) {
      const status = endOf(found, label);
      return over({ ...status, detail: `${status.detail} The changes of the last turn were not pushed.` });
    }
    const branch = await this.branch();
    signal.throwIfAborted();
    await branch.commit(this.#record.message);
    await branch.catchUp(this.#record.pushed);
    await this.#push(branch, signal);
    return CHANGED;
  }

  async #create(signal: AbortSignal): Promise<Finding> {
    const branch = await this.branch();
    const { place } = branch;
    const forge = await this.#kit.forges.connect(place);
    if (this.#record.merge) requireDiscussion(forge, place.provider, "it cannot merge by itself");
    let found = await forge.find();
    signal.throwIfAborted();
    if (!found || !isOpen(found)) {
      if (!(await commitForRequest(branch, forge)))
        return over({ state: "passed", label: `No changes, so no ${place.provider.noun}` });
      const { base, title, body } = await planAt(place, forge);
      await this.#stored.update({ creating: true });
      await this.#push(branch, signal);
      signal.throwIfAborted();
      await createRequest({ peer: this.#kit.host.peer, thread: this.#thread }, place, forge, {
        base,
        title,
        body,
        draft: false,
      });
      found = await forge.find();
      if (!found || !isOpen(found))
        throw new Refusal("failed", `The server does not list the new ${place.provider.noun} yet.`);
      await this.#stored.update(await adopted(place, forge, found, false));
      return CHANGED;
    }
    await this.#stored.update(await adopted(place, forge, found, !this.#record.creating));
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
