import { Refusal, Statechart } from "tau/kit";
import { Feed, serve } from "tau/kit/host";
import { type Actor, waitFor } from "xstate";
import { request } from "../agents/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { patchOf } from "./changes.ts";
import { RunningEntrant, type Dependencies } from "./entrant.ts";
import { planKeep } from "./keeping.ts";
import { decisionMachine, type Kept, RECOVERABLE_MS } from "./machine.ts";
import { isRunning, type Race, raceAt, STORED } from "./protocol.ts";
import { keptRefOf, refOf, type StoredRace } from "./stored.ts";

const GATHER_MS = 200;

/** One race: its entrants, its record, and what a user can do with it. */
export class RunningRace {
  readonly served: ReturnType<typeof serve>;
  readonly stored: StoredRace;
  readonly #deps: Dependencies;
  readonly #store: KitHost["store"];
  readonly #entrants: RunningEntrant[];
  readonly #decision: Actor<typeof decisionMachine>;
  readonly #feed: Feed<Race, Race>;
  readonly #gone: () => void;
  #gathering: NodeJS.Timeout | undefined;
  #saved = "";

  constructor(deps: Dependencies, store: KitHost["store"], stored: StoredRace, gone: () => void) {
    this.#deps = deps;
    this.#store = store;
    this.stored = stored;
    this.#gone = gone;
    const { root, shown, works } = stored;
    this.#feed = new Feed<Race, Race>(() => structuredClone(shown), 1);
    const keeper = { changed: () => this.#changed(), save: () => this.save() };
    this.#entrants = shown.entrants.map(
      (entrant, at) => new RunningEntrant(deps, stored, entrant, (works[at] ??= { seen: [] }), keeper),
    );
    this.#decision = Statechart.createActorWith(
      decisionMachine,
      {
        recordKeep: (kept) => this.#recordKeep(kept),
        stopEntrants: () => this.stop(),
        storeDecision: async () => {
          shown.expiresAt = Date.now() + RECOVERABLE_MS;
          await this.save();
          this.#changed();
        },
        remove: () => this.#removeWork(),
        forget: () => void this.#forget().catch(deps.logged("An expired race's record was not removed")),
        logFailure: ({ error }) => deps.logged("An expired race was not removed")(error),
      },
      {
        input: { decided: shown.expiresAt !== undefined },
        delays: { expiry: () => Math.max(0, Math.min((shown.expiresAt ?? 0) - Date.now(), RECOVERABLE_MS)) },
      },
    );
    this.served = serve(
      raceAt(shown.id).protocol,
      {
        diff: ({ entrant, path }) => patchOf(deps.git, root, shown.base, this.#commitOf(entrant), path),
        keep: ({ entrant }, { id }) => this.#keep(entrant, id),
        "check-again": async ({ entrant: number }, { caller }) => {
          const entrant = this.#numbered(number);
          const { machine } = entrant.shown;
          if (machine && caller?.access !== "owner")
            throw new Refusal("forbidden", `Only this computer's owner can run a check on ${machine.name}.`);
          await entrant.prepareForMore();
          entrant.actor.send({ type: "again" });
        },
        stop: () => this.stop(),
        discard: () => request(this.#decision, { type: "discard" }),
      },
      this.#feed,
    );
  }

  start(): void {
    this.#decision.start();
    for (const { actor } of this.#entrants) actor.start();
  }

  /** The thread of the first entrant that starts, if it is local. Refuses with the first problem if none starts. */
  async firstThread(): Promise<string | undefined> {
    for (const { actor, shown, work } of this.#entrants) {
      await waitFor(actor, (snapshot) => !snapshot.matches("starting"));
      if (work.cwd !== undefined) return shown.machine ? undefined : shown.thread;
    }
    await this.#forget();
    throw new Refusal("invalid", `No entrant could start. ${this.stored.shown.entrants[0]?.problem}`);
  }

  async turnBegins(thread: string): Promise<void> {
    await this.#entrants.find(({ shown }) => shown.thread === thread)?.prepareForMore();
  }

  /** All entrants share the prompt, so it is erased with the last of them. */
  async threadDeleted(thread: string): Promise<void> {
    await this.#entrants.find(({ shown }) => shown.thread === thread)?.erase();
    if (!this.#entrants.every(({ work }) => work.erased ?? work.cwd === undefined)) return this.save();
    await this.#removeWork().catch(this.#deps.logged("A race's worktrees were not removed"));
    await this.#forget();
  }

  turnEnded(thread: string): void {
    const entrant = this.#entrants.find(({ shown }) => shown.thread === thread);
    if (!entrant || isRunning(entrant.shown) || this.stored.shown.expiresAt === undefined)
      return entrant?.actor.send({ type: "again" });
    entrant.work.adopted = true;
    this.#changed();
  }

  stop(): void {
    for (const { actor } of this.#entrants) actor.send({ type: "stop" });
  }

  close(): void {
    this.#decision.stop();
    for (const { actor } of this.#entrants) actor.stop();
    clearTimeout(this.#gathering);
  }

  async save(): Promise<void> {
    // Output that is still coming is not worth a write.
    const text = JSON.stringify(this.stored, (key, value: unknown) => (key === "output" ? undefined : value));
    if (text === this.#saved) return;
    await this.#store.write(STORED + this.stored.shown.id, this.stored);
    this.#saved = text;
  }

  #changed(): void {
    if (this.#decision.getSnapshot().status !== "active") return;
    this.#gathering ??= setTimeout(() => {
      this.#gathering = undefined;
      // Whatever is not stored now is found out again after a restart.
      void this.save()
        .catch(this.#deps.logged("A race could not be stored"))
        .then(() => this.#feed.publish(this.#feed.snapshot()));
    }, GATHER_MS);
  }

  #numbered(number: number): RunningEntrant {
    const entrant = this.#entrants[number - 1];
    if (!entrant) throw new Refusal("invalid", `This race has the entrants 1 to ${this.#entrants.length}.`);
    return entrant;
  }

  #commitOf(number: number): string {
    const { work, shown } = this.#numbered(number);
    if (work.commit === undefined) throw new Refusal("invalid", `${shown.label} has no result.`);
    return work.commit;
  }

  #keep(number: number, id: string): Promise<{ folder: string; files: number }> {
    const entrant = this.#numbered(number);
    const { label, thread } = entrant.shown;
    const { root, shown } = this.stored;
    const request = { id, doing: `keeping the work of ${label}`, checkout: root, reportIn: entrant.work.cwd };
    return this.#deps.jobs.run(this.#deps.keepJob, request, async () => {
      if (isRunning(entrant.shown))
        throw new Refusal("busy", `${label} has not finished. Wait for it, or stop the race.`);
      const commit = this.#commitOf(number);
      if (await (await entrant.place()).hasChanged())
        throw new Refusal("failed", `The worktree of ${label} has changed since it was judged. Check it again first.`);
      const kept = this.#entrants.findLast((other) => other.shown.kept);
      const keptCommit = this.stored.keptCommit ?? kept?.work.commit;
      const earlier = kept && keptCommit !== undefined ? { commit: keptCommit, label: kept.shown.label } : undefined;
      const { copy, files } = await planKeep(this.#deps, { root, base: shown.base, commit, label, earlier });
      return { plan: { race: shown.id, thread, commit, copy }, answer: { folder: root, files: files.length } };
    });
  }

  /** The last step of Keep. */
  decideFor(kept: Kept): Promise<void> {
    return request(this.#decision, { type: "keep", kept });
  }

  async #recordKeep({ thread, commit }: Kept): Promise<void> {
    await this.#deps.git.runWithoutHooks(this.stored.root, ["update-ref", keptRefOf(this.stored.shown.id), commit]);
    for (const { shown } of this.#entrants) shown.kept = shown.thread === thread || undefined;
    this.stored.keptCommit = commit;
  }

  async #removeWork(): Promise<void> {
    for (const entrant of this.#entrants) {
      if (!entrant.work.adopted) await (await entrant.place()).remove();
      await this.#deps.git.runWithoutHooks(this.stored.root, ["update-ref", "-d", refOf(entrant.shown.thread)]);
    }
    await this.#deps.git.runWithoutHooks(this.stored.root, ["update-ref", "-d", keptRefOf(this.stored.shown.id)]);
  }

  async #forget(): Promise<void> {
    this.close();
    await this.#store.write(STORED + this.stored.shown.id, undefined);
    this.#gone();
  }
}
