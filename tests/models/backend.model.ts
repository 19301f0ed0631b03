import { getNextTransitions } from "xstate";
import { backendMachine } from "../../machines/host/backend.ts";
import { implies, type Model } from "./model.ts";

const prompt = { id: "asked", text: "Go" };

export default {
  machine: backendMachine,
  delays: { idleTimeout: 60_000 },
  tasks: ["prepare", "close", "kill"],
  events: () => [
    ...["open", "join", "stop", "release", "close", "question.asked", "question.closed"].map((type) => ({ type })),
    { type: "run", prompt },
    { type: "steer", prompt },
    { type: "turn.started", turn: "own" },
    ...["asked", "own"].map((turn) => ({ type: "turn.ended", turn, outcome: { kind: "completed" } })),
    { type: "process.died", reason: "It died." },
  ],
  invariants: {
    "a thread never has two processes, and each is killed before it is reported gone": ({ trace }) =>
      /^(launch,kill (done|failed),reportGone,?)*(launch)?$/.test(
        trace("launch", "kill done", "kill failed", "reportGone"),
      ),
    "a prompt runs only on a runtime that was opened for it": ({ now, before }) =>
      implies(now.includes("run"), before.matches({ alive: "ready" })),
    "only the end of the current turn is reported": ({ now, before, event }) =>
      now.includes("reportEnded") ===
      (event.type === "turn.ended" && before.matches({ alive: "busy" }) && event.turn === before.context.turn),
    "steering names the current turn": ({ now, all, after }) =>
      implies(now.includes("steer"), (all.at(-1)?.args[0] as any)?.turn === after.context.turn),
    "a runtime that is working or reserved is never released": ({ event, before, after }) =>
      implies(
        event.type === "release" && !before.matches({ alive: "idle" }),
        before.value === after.value || after.matches(before.value),
      ),
    "one that ignores a stop is killed at the deadline": ({ before, event, now }) =>
      implies(
        before.matches({ alive: { busy: "stopping" } }) && event.type.startsWith("xstate.after"),
        now.includes("kill"),
      ),
    "a start has a deadline, which a question suspends": ({ after }) =>
      implies(
        after.matches({ alive: "preparing" }),
        getNextTransitions(after).some(({ eventType }) => eventType.includes("startDeadline")) !==
          after.matches({ alive: { preparing: "asking" } }),
      ),
    "a dead process is always cleaned up": ({ before, event, now }) =>
      implies(event.type === "process.died" && before.matches("alive"), now.includes("kill")),
  },
  alwaysReachable: {
    "closed can always be reached": (snapshot) => snapshot.matches("closed"),
    "a prompt can always get a runtime": (snapshot) => snapshot.matches({ alive: "ready" }),
  },
} satisfies Model;
