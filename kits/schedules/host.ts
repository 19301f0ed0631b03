import { modelsOf, Refusal } from "tau/kit";
import { GitContext } from "tau/kit/git";
import { actors, Feed, type HostPart, jobKinds, observers, OPEN_WORK, serve, services } from "tau/kit/host";
import { teardownJob } from "../workspace/host-api.ts";
import { type Definition, schedule, type ScheduleRow, schedules, STATUS } from "./protocol.ts";
import { Runs } from "./runs.ts";
import { Scheduler } from "./scheduler.ts";
import { checkTiming, LATE_MS, timesAfter } from "./times.ts";

const STORED = "schedule/";
const PREVIEWED_TIMES = 3;

export default (async (host) => {
  const { peer, store, clock } = host;
  const context = new GitContext(host);
  const feed = new Feed<ScheduleRow[], ScheduleRow[]>(() => scheduler.rows);
  const scheduler: Scheduler = new Scheduler(
    {
      ...host,
      runs: new Runs(host, context),
      async write(id, value) {
        const others = scheduler.rows.filter((row) => row.id !== id).length;
        if (value && others === scheduler.rows.length) await store.write(OPEN_WORK, true);
        await store.write(STORED + id, value);
        if (!value && others === 0) await store.write(OPEN_WORK, undefined);
      },
      changed: () => feed.publish(feed.snapshot()),
    },
    (await store.readAll(STORED, schedule)).values(),
  );
  host.signal.addEventListener("abort", () => scheduler.stop());

  /** Finds a mistake while the user is there, rather than at the first run. */
  const checked = async ({ start, ...rest }: Definition): Promise<Definition> => {
    const real = (path: string): Promise<string> => peer.ask(services, "resolve-folder", { path });
    const [cwd, addedFolders] = await Promise.all([real(start.cwd), Promise.all((start.addedFolders ?? []).map(real))]);
    const { model } = rest.content;
    if (start.runtime !== undefined) {
      const { models, problem } = await peer.ask(modelsOf(start.runtime), "refresh", {});
      if (model !== undefined && !problem && !models.some(({ key }) => key === model))
        throw new Refusal("invalid", `There is no model ${model}. \`tau models\` lists them.`);
    }
    return { ...rest, start: { ...start, cwd, addedFolders } };
  };

  const served = serve(
    schedules.protocol,
    {
      save: async ({ id, ...definition }, { caller }) => scheduler.save(id, await checked(definition), caller?.device),
      definition({ name }) {
        const { timing, start, content } = scheduler.get(name);
        return { name, timing, start, content };
      },
      runs: ({ name }) => scheduler.get(name).runs,
      preview({ timing }) {
        checkTiming(timing, clock.now());
        const from = clock.now() - ("at" in timing ? LATE_MS : 0);
        return [...timesAfter(timing, from).take(PREVIEWED_TIMES)];
      },
      pause: ({ name, paused }, { caller }) => scheduler.pause(name, paused, caller?.device),
      run: ({ name }, { id }) => scheduler.runNow(name, id),
      async remove({ name }) {
        const [{ state, threadId: thread } = {}] = (await scheduler.remove(name)).runs;
        if (state === "running" && thread) await peer.ask(services, "set-status", { thread, name: STATUS });
      },
    },
    feed,
  );
  return [
    actors.of(() => served),
    jobKinds.of(() => [context.remover.job, teardownJob(context)]),
    observers.of((observed) => observed.type === "device-revoked" && scheduler.pauseThoseOf(observed.device)),
  ];
}) satisfies HostPart;
