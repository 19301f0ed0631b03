import { modelListMachine } from "../../machines/host/model-list.ts";
import { implies, type Model, type Step } from "./model.ts";

const WORKING = { models: [{ key: "new" }], modes: [] };
const BROKEN = { models: [], modes: [], program: { state: "failed" } };
const STORED = { fingerprint: "a", catalog: { models: [{ key: "stored" }], modes: [] } };

/** A request's id is its kind, so that the graph is finite. Those that wait are counted from the answers. */
const REQUESTS = ["a", "b"].flatMap((fingerprint) =>
  [false, true].map((force) => ({ type: "refresh", id: `${fingerprint} ${force}`, fingerprint, force })),
);

/** The requests that were waiting before this step, and the list that was known then. */
function stateBefore({ input, all, now, events }: Step) {
  const earlier = all.slice(0, all.length - now.length);
  const answered = earlier.flatMap(({ name, args }) => (name === "refreshed emitted" ? args[0].ids : []));
  const waiting = events.slice(0, -1).filter(({ type }) => type === "refresh");
  for (const id of answered)
    waiting.splice(
      waiting.findIndex((request) => request.id === id),
      1,
    );
  return { waiting, known: earlier.findLast(({ name }) => name === "publish")?.args[0] ?? input };
}

function isCached(step: Step) {
  const { waiting, known } = stateBefore(step);
  const { force, fingerprint } = step.event;
  return (
    step.on("refresh") &&
    !force &&
    known?.fingerprint === fingerprint &&
    (waiting.at(-1) ?? known).fingerprint === fingerprint
  );
}

const answer = ({ did, argsOf }: Step) => (did("refreshed emitted") ? argsOf("refreshed emitted")[0] : undefined);
const published = ({ did, argsOf }: Step) => (did("publish") ? argsOf("publish")[0] : undefined);

export default {
  machine: modelListMachine,
  inputs: [undefined, STORED],
  tasks: ["list"],
  outputs: { list: [WORKING, BROKEN] },
  events: ({ context: { waiting } }) =>
    waiting.length < 3 ? REQUESTS.filter((request) => !waiting.includes(request)) : [],
  abstract: ({ known, waiting }) => [known?.fingerprint, waiting],
  invariants: {
    "a request for the known configuration is answered at once, unless it is forced or another one is pending": (
      step,
    ) =>
      implies(
        step.on("refresh"),
        isCached(step) ? answer(step)?.catalog === stateBefore(step).known.catalog && !step.did("list") : !answer(step),
      ),
    "any other request starts a listing, unless one is running": (step) =>
      implies(step.on("refresh") && !isCached(step), step.has("list") && step.did("list") !== step.had("list")),
    "a listing answers the oldest requests that share a configuration, and the next listing starts for the rest": (
      step,
    ) => {
      const { waiting } = stateBefore(step);
      const batch = waiting.filter((_, at) =>
        waiting.slice(0, at + 1).every(({ fingerprint }) => fingerprint === waiting[0].fingerprint),
      );
      return implies(
        step.on("list done", "list failed"),
        answer(step)?.ids.join() === batch.map(({ id }) => id).join() &&
          step.has("list") === waiting.length > batch.length,
      );
    },
    "the result of each listing is published, and is the answer": (step) =>
      step.did("publish") === step.on("list done", "list failed") &&
      implies(step.did("publish"), answer(step)?.catalog === published(step)?.catalog),
    "a list holds for its configuration, unless its program failed": (step) =>
      implies(
        step.on("list done"),
        published(step)?.catalog === step.event.output &&
          published(step)?.fingerprint ===
            (step.event.output === BROKEN ? "" : stateBefore(step).waiting[0]?.fingerprint),
      ),
    "a failure keeps the known models, says why, and is not cached": (step) => {
      const { fingerprint, catalog } = published(step) ?? {};
      return implies(
        step.on("list failed"),
        fingerprint === "" &&
          catalog.problem === "It went wrong." &&
          catalog.models[0] === stateBefore(step).known?.catalog.models[0],
      );
    },
  },
  alwaysReachable: { "every request can be answered": (now) => now.matches("idle") },
} satisfies Model;
