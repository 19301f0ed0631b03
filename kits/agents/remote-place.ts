import { setTimeout as sleep } from "node:timers/promises";
import { machines, messageOf } from "tau/kit";
import { peerOn, readOnce, Refusal, threads } from "tau/kit";
import type { AccessLevel } from "../access/protocol.ts";
import type { Peer } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import type { RemoteHostInfo } from "../machines/protocol.ts";
import { RemoteFolder } from "../remote-work/api.ts";
import { gitOf } from "./destination.ts";
import type { PendingCancellations } from "./pending-cancellations.ts";
import {
  type Answer,
  type Launch,
  type Place,
  placeAt,
  type Result,
  unlessGone,
  unlessGoneOrAway,
  type Watcher,
} from "./place.ts";
import type { AgentRecord, Remote } from "./records.ts";
import { unstoppedNote } from "./words.ts";

const STOP_PATIENCE_MS = 5000;
/** A remote host that was disconnected may have to start first. */
const DIAL_PATIENCE_MS = 30_000;

function hasRefused({ status, problem }: RemoteHostInfo): boolean {
  return problem !== undefined && status !== "unreachable";
}

/** A child in a worktree on a remote host. Requests wait through a disconnect, until the child is to be stopped. */
export class RemotePlace implements Place {
  readonly #home: Peer;
  readonly #logged: KitHost["logged"];
  readonly #there: Place;
  readonly #agent: Pick<AgentRecord, "id" | "name" | "task">;
  readonly #remote: Remote;
  readonly #owed: PendingCancellations;
  /** The requests that are under way, each with the function that stops waiting for it. */
  readonly #waits = new Map<Promise<unknown>, (why: Error) => void>();

  constructor(
    { peer: home, logged }: Pick<KitHost, "peer" | "logged">,
    { id, name, task }: AgentRecord,
    remote: Remote,
    owed: PendingCancellations,
  ) {
    this.#home = home;
    this.#logged = logged;
    this.#there = placeAt(peerOn(home, remote.id));
    this.#agent = { id, name, task };
    this.#remote = remote;
    this.#owed = owed;
  }

  start(child: string, prompt: string, launch: Launch): Promise<string> {
    return this.#patiently(async () => {
      const folder = this.#folder();
      const cwd = await folder.make(launch.cwd, this.#remote.base);
      try {
        if (this.#owed.has(child)) throw this.#outOfReach();
        // That host knows no such parent, and would hide the thread from its own owner.
        return await this.#there.start(child, prompt, { ...launch, cwd, parent: undefined, ownFolder: undefined });
      } catch (error) {
        if (!Refusal.is(error, "disconnected"))
          folder
            .release()
            .catch(unlessGoneOrAway)
            .catch(this.#logged("A worktree on another machine could not be released"));
        throw error;
      }
    });
  }

  message(child: string, prompt: string, text: string): Promise<void> {
    return this.#patiently(() => this.#there.message(child, prompt, text));
  }

  watch(child: string, watcher: Watcher): () => void {
    const { id, name } = this.#remote;
    const list = this.#home.watch(machines);
    // A watch alone would wait for ever if the remote host rejects this one.
    const stop = list.subscribe(() => {
      if (list.current.status !== "ready") return;
      const info = list.current.state.find((other) => other.id === id);
      if (!info) watcher.gone(`The machine ${name} was removed.`);
      else if (hasRefused(info)) watcher.gone(`${name} cannot be reached. ${info.problem}`);
      else watcher.away(info.problem && `${name} cannot be reached. ${info.problem}`);
    });
    const gone = (): void => watcher.gone(`Its thread was deleted, or ${name} was removed.`);
    const ends = [stop, () => list.close(), this.#there.watch(child, { ...watcher, gone })];
    return () => ends.forEach((end) => end());
  }

  async result(child: string, prompt?: string): Promise<Result | undefined> {
    let said: Result | undefined;
    try {
      said = await this.#patiently(() => this.#there.result(child, prompt));
      return said && { ...said, branch: await this.#patiently(() => this.#bringBack()) };
    } catch (error) {
      const info = (await readOnce(this.#home, machines)).find(({ id }) => id === this.#remote.id);
      // One of the two hosts is on its way down, and the report is tried again.
      if (Refusal.is(error, "disconnected") && info && !hasRefused(info)) throw error;
      return { answer: "", ...said, unfetched: messageOf(error) };
    }
  }

  answer(child: string, question: string, answer: Answer): Promise<void> {
    return this.#there.answer(child, question, answer);
  }

  async limitAccess(child: string, lower: (access: AccessLevel) => AccessLevel): Promise<void> {
    const problem = await this.#problemWithin(DIAL_PATIENCE_MS);
    if (problem !== undefined) throw new Refusal("failed", `${this.#remote.name} cannot be reached. ${problem}`);
    await this.#owed.settle(child);
    await this.#patiently(() => this.#there.limitAccess(child, lower));
  }

  resume(child: string): Promise<void> {
    return this.#there.resume(child);
  }

  stop(child: string): Promise<void> {
    this.hurry();
    return this.#patiently(() => this.#there.stop(child).catch(unlessGone)).catch(() => this.#owe());
  }

  hurry(): void {
    void this.#problemWithin(STOP_PATIENCE_MS).then((problem) =>
      problem !== undefined && this.#waits.size > 0 ? this.#owe() : undefined,
    );
  }

  /** Deleting the parent does not wait for a remote host that may be off. */
  trash(child: string): Promise<void> {
    return Promise.resolve(
      void this.#there
        .trash(child)
        .catch(unlessGoneOrAway)
        .catch(this.#logged("A sub-agent on another machine could not be moved to the trash")),
    );
  }

  async #owe(): Promise<void> {
    const { id } = this.#agent;
    if (this.#owed.has(id)) return;
    await this.#owed.add(id, this.#remote.id, Promise.allSettled(this.#waits.keys()));
    for (const giveUp of this.#waits.values()) giveUp(this.#outOfReach());
  }

  #outOfReach(): Refusal {
    return new Refusal("failed", unstoppedNote(this.#remote.name));
  }

  #patiently<Value>(work: () => Promise<Value>): Promise<Value> {
    if (this.#owed.has(this.#agent.id)) return Promise.reject(this.#outOfReach());
    return new Promise((resolve, reject) => {
      const running = work();
      this.#waits.set(running, reject);
      running.finally(() => this.#waits.delete(running)).then(resolve, reject);
    });
  }

  /** A dead link still counts as online for a while, so a request is sent to test it. */
  #problemWithin(ms: number): Promise<string | undefined> {
    const { id } = this.#remote;
    const ask = async (): Promise<string | undefined> => {
      const [info] = await this.#home.ask(machines, "check", { id });
      if (info?.problem === undefined) await peerOn(this.#home, id).ask(threads, "rows", { ids: [] });
      return info?.problem;
    };
    return Promise.race([ask().catch(messageOf), sleep(ms, "It does not answer.", { ref: false })]);
  }

  /** Returns the branch here that has its work, unless it has changed nothing. */
  async #bringBack(): Promise<string | undefined> {
    const { id, name, task } = this.#agent;
    const folder = this.#folder();
    const commit = await folder.fetch(task);
    const branch = `tau/${name.replaceAll(/[^\p{L}\p{N}]+/gu, "-")}-${id.slice(-8)}`;
    return commit === this.#remote.base ? undefined : folder.advanceBranch(branch, commit);
  }

  #folder(): RemoteFolder {
    const { id, root } = this.#remote;
    const place = { machine: id, root, folder: this.#agent.id };
    return new RemoteFolder(this.#home, gitOf(this.#home), place);
  }
}
