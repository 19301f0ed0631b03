import { messageOf, modelsOf, Refusal } from "tau/kit";
import { actors, Feed, type HostPart, observers, serve, services } from "tau/kit/host";
import { type SnapshotFrom, waitFor } from "xstate";
import { createToolsActor, type ToolsEffects } from "./actor.ts";
import { type agentToolsMachine, wantedJobs } from "./machine.ts";
import { Memory } from "./memory.ts";
import { agentTools, type Status, type ToolStatus } from "./protocol.ts";
import { stepsOf } from "./steps.ts";
import { forbiddenBy, survey } from "./survey.ts";

type Snapshot = SnapshotFrom<typeof agentToolsMachine>;

function activityOf(now: Snapshot, id: string): ToolStatus["doing"] {
  const { job, requests } = now.context;
  if (job?.tool === id && !now.matches("resting")) return job.kind;
  return [...requests, ...wantedJobs(now.context)].some(({ tool }) => tool === id) ? "waiting" : undefined;
}

function isChecking(now: Snapshot): boolean {
  return now.context.next === "check" || (now.matches("surveying") && now.context.forced);
}

export default (async ({ peer, store, clock, signal }) => {
  const memory = await Memory.read(store);
  const look: ToolsEffects["survey"] = (report, forced) => {
    survey(peer, memory, forced, (listed) => report({ type: "listed", survey: listed })).then(
      (found) => report({ type: "surveyed", survey: found }),
      (error: unknown) => report({ type: "surveyed", survey: { tools: [], working: [], problem: messageOf(error) } }),
    );
    return () => {};
  };
  // The first survey is not awaited: no turn should wait for it, and it waits for every kit to start.
  const actor = createToolsActor({ survey: look, ...stepsOf(peer, memory) }, clock).start();

  const feed = new Feed<Status, Status>(() => {
    const now = actor.getSnapshot();
    const { tools, automatic, problem } = now.context.survey ?? {};
    return {
      tools: tools?.map(({ status }) => ({ ...status, doing: activityOf(now, status.id) })),
      checking: isChecking(now),
      forbiddenBy: forbiddenBy(process.env),
      offered: memory.now.offered,
      log: memory.now.log,
      automatic,
      problem,
    };
  });
  let published = "";
  const publish = (): void => {
    const status = feed.snapshot();
    if (published !== (published = JSON.stringify(status))) feed.publish(status);
  };
  actor.subscribe(publish);
  const changes = peer.watch(services);
  changes.subscribe((event) => event !== undefined && actor.send({ type: "look" }));
  signal.addEventListener("abort", () => {
    changes.close();
    actor.stop();
  });

  const served = serve(
    agentTools.protocol,
    {
      look: () => actor.send({ type: "look" }),
      async refresh() {
        actor.send({ type: "check" });
        const ids = ["pi", ...(await peer.ask(services, "programs", {})).map(({ id }) => id)];
        const asked = ids.map((id) => peer.ask(modelsOf(id), "refresh", { force: true }));
        await Promise.all([...asked, waitFor(actor, (now) => !isChecking(now))]);
      },
      run(request) {
        const variable = forbiddenBy(process.env);
        if (variable) throw new Refusal("forbidden", `Updates are turned off while ${variable} is set.`);
        const tool = actor.getSnapshot().context.survey?.tools.find(({ status }) => status.id === request.tool);
        if (!tool) throw new Refusal("not-found", `No agent tool ${request.tool} is installed.`);
        if (!tool[request.kind]) throw new Refusal("failed", `Tau has no ${request.kind} for ${tool.status.label}.`);
        actor.send({ type: "request", request });
      },
      async "claim-offer"() {
        if (memory.now.offered) return false;
        await memory.set({ offered: true });
        publish();
        return true;
      },
    },
    feed,
  );
  return [
    actors.of(() => served),
    observers.of(({ type }) => type === "turn-ended" && actor.send({ type: "turn-ended" })),
  ];
}) satisfies HostPart;
