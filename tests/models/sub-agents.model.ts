import { subAgentsMachine } from "../../kits/agents/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const AGENTS = ["a", "b"];
const error = new Error("It threw.");
const THROWS = AGENTS.map((agent) => `xstate.error.actor.${agent}`);
/** The types of the events so far that were about this agent, or about the mailbox. */
const about = (events: Step["events"], agent?: string) =>
  events.filter((event) => event.agent === agent && !event.error).map(({ type }) => type);
const hasTask = (events: Step["events"], agent: string) =>
  about(events, agent).findLast((type) => type !== "agent.added") === "task.opened";
const awaits = (events: Step["events"]) =>
  AGENTS.some((agent) => hasTask(events, agent)) || about(events).at(-1) === "report.added";

export default {
  machine: subAgentsMachine,
  events: () => [
    ...AGENTS.flatMap((agent) => [
      { type: "agent.added", agent, open: false },
      ...["agent.removed", "task.opened", "task.closed"].map((type) => ({ type, agent })),
    ]),
    ...[...AGENTS, "mailbox"].map((actorId) => ({ type: `xstate.error.actor.${actorId}`, actorId, error })),
    { type: "report.added", report: { id: "r" } },
    { type: "mailbox.emptied" },
  ],
  shows: (snapshot) => ({ isAwaiting: snapshot.matches("awaiting") }),
  invariants: {
    "it always has a mailbox, which gets every report": ({ on, did, has }) =>
      has("mailbox") && did("report.added to mailbox") === on("report.added"),
    "an added agent gets a delegation": ({ event, on, did, argsOf }) =>
      did("delegation") === on("agent.added", ...THROWS) &&
      implies(on("agent.added"), argsOf("delegation")[0]?.agent === event.agent),
    "a delegation is stopped exactly when its agent is removed": ({ event, events, on, did }) => {
      const earlier = events.slice(0, -1).filter(({ agent, actorId }) => (agent ?? actorId) === event.agent);
      const last = earlier.findLast(({ type }) => !type.startsWith("task."));
      return (
        did("delegation released") === (on("agent.removed") && last !== undefined && last.type !== "agent.removed")
      );
    },
    "a delegation that throws is replaced by one that ends its task as failed": ({ event, events, on, argsOf }) => {
      const [input] = argsOf("delegation");
      return implies(
        on(...THROWS),
        input?.agent === event.actorId &&
          input?.ending?.kind === "failed" &&
          input.open === hasTask(events, event.actorId),
      );
    },
    "every throw is logged": ({ event, did }) => did("logFailure") === (event.error === error),
    "it awaits its agents exactly while one has a task or a report waits": ({ shown, events }) =>
      shown.isAwaiting === awaits(events),
    "the end of the last task and report is announced once": ({ events, did }) =>
      did("own-agents.ended emitted") === (awaits(events.slice(0, -1)) && !awaits(events)),
  },
  alwaysReachable: { "it can always become idle": (now) => now.matches("idle") },
} satisfies Model;
