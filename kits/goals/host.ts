// The rest of the kit is loaded only once a thread has a goal.
import { type Contribution, messageOf, Refusal } from "tau/kit";
import { actors, Feed, observers, OPEN_WORK, serve, services, turnHooks } from "tau/kit/host";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";
import type { Checker } from "./goal.ts";
import type { Goals, NewGoal } from "./goals.ts";
import { type Goal, goalOf, goals, options, STATUS } from "./protocol.ts";
import { defaultCheck } from "./settings.ts";

interface Watched {
  shown: Goal | null;
  readonly feed: Feed<Goal | null, Goal | null>;
}

/** The simulation passes a `checker` that has no files and no processes. */
export default async function goalsPart(host: KitHost, checker?: Checker): Promise<Contribution[]> {
  const { peer, store, logged } = host;
  const feeds = new Map<string, Watched>();
  const publish = (goal: Goal): void => {
    const watched = feeds.get(goal.thread);
    watched?.feed.publish((watched.shown = { ...goal }));
  };
  const open = (await store.read(OPEN_WORK, z.array(z.string()))) ?? [];
  let loading: Promise<Goals> | undefined;
  const load = (): Promise<Goals> =>
    (loading ??= import("./goals.ts").then(({ Goals, checkerFor }) =>
      Goals.open({ ...(checker ?? checkerFor(host)), host, publish }, open),
    ));
  if (open.length > 0) await load();

  /** What concerns one thread happens in order, so that a stop never overtakes the goal that it is meant for. */
  const queues = new Map<string, Promise<unknown>>();
  const inOrder = <Result>(thread: string, work: () => Promise<Result>): Promise<Result> => {
    const done = (queues.get(thread) ?? Promise.resolve()).then(work);
    const settled: Promise<unknown> = Promise.allSettled([done]).then(
      () => queues.get(thread) === settled && queues.delete(thread),
    );
    queues.set(thread, settled);
    return done;
  };

  const turnBegins = async (place: Omit<NewGoal, "check"> & { prompt: string }, given: unknown): Promise<void> => {
    const goal = given === undefined ? undefined : Refusal.unlessValid(options, given, "goal");
    if (goal?.check.trim()) return (await load()).set({ ...place, ...goal, check: goal.check.trim() });
    if ((await (await loading)?.turnBegan(place.thread, place.prompt)) || goal) return;
    const check = await defaultCheck(peer, place.cwd);
    if (check !== undefined) await (await load()).setDefault({ ...place, check });
  };
  /** A turn that should have been checked must not look as if it had succeeded. */
  const reportFailure = (thread: string, error: unknown): Promise<void> => {
    const detail = `The check cannot run. ${messageOf(error)}`;
    const status = { state: "failed", label: "Check failed", detail, reason: "check", untilNextTurn: true } as const;
    return peer.ask(services, "set-status", { thread, name: STATUS, status }).catch(logged(detail));
  };

  const feedOf = (thread: string): Watched["feed"] => {
    const known = feeds.get(thread);
    if (known) return known.feed;
    const made: Watched = { shown: null, feed: new Feed(() => made.shown, 0) };
    feeds.set(thread, made);
    load()
      .then((all) => all.current(thread))
      .then((goal) => goal && !made.shown && publish(goal), logged("A goal could not be read"));
    return made.feed;
  };
  const served = serve(goals.protocol, {
    start: (goal, { id, caller }) => inOrder(goal.thread, async () => (await load()).start(id, goal, caller?.device)),
    dismiss: ({ thread }) => inOrder(thread, async () => (await load()).dismiss(thread)),
    latest: async ({ thread }) => (await load()).current(thread),
  });

  return [
    actors.of((path) => {
      const [, thread] = /^threads\/(.+)$/.exec(path) ?? [];
      return thread === undefined ? served : serve(goalOf(thread).protocol, {}, feedOf(thread));
    }),
    turnHooks.of({
      begin: ({ thread, turn, cwd, addedFolders, options: given }) =>
        inOrder(thread, () =>
          turnBegins({ id: crypto.randomUUID(), prompt: turn, thread, cwd, addedFolders }, given).catch(
            (error: unknown) => reportFailure(thread, error),
          ),
        ),
      // A short turn can end before `begin` has resolved, and its status must be `running` by then.
      end: (thread) => inOrder(thread, async () => {}),
    }),
    observers.of(async (observed) => {
      if (observed.type === "stop-asked")
        await inOrder(observed.thread, async () => (await loading)?.stop(observed.thread));
      if (observed.type === "device-revoked") (await loading)?.stopThoseOf(observed.device);
      if (observed.type !== "thread-deleted") return;
      feeds.delete(observed.thread);
      await inOrder(observed.thread, async () => (await load()).forget(observed.thread));
    }),
  ];
}
