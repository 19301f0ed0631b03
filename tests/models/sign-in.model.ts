import { signInMachine } from "../../machines/host/sign-in.ts";
import { implies, type Model, type Step } from "./model.ts";

const SECRET = "sk-secret";
const FROM_THE_FLOW = [
  { type: "noted", note: { text: "Open the page" } },
  { type: "prompted", prompt: { id: "key", message: "Key?", secret: true } },
  { type: "withdrawn" },
  { type: "succeeded" },
  { type: "failed", reason: "Refused." },
];
const wasAsking = ({ previous }: Step) =>
  previous("on prompted", "on withdrawn", "passAnswer", "flow released") === "on prompted";

export default {
  machine: signInMachine,
  resources: ["flow"],
  sentBy: Object.fromEntries(FROM_THE_FLOW.map(({ type }) => [type, "flow"])),
  abstract: ({ attempt, prompt }) => [attempt, prompt],
  events: (snapshot) => [
    ...["a", "b"].map((attempt) => ({ type: "start", attempt, request: { provider: attempt, method: "api_key" } })),
    ...["key", "an earlier one"].map((prompt) => ({ type: "answer", prompt, text: SECRET })),
    { type: "cancel", attempt: "a" },
    ...(snapshot.matches("open") ? FROM_THE_FLOW : []),
  ],
  shows: ({ value, context }) => ({ ...context, state: value }),
  invariants: {
    "an answer is never kept": ({ shown }) => !JSON.stringify(shown).includes(SECRET),
    "an answer reaches only the prompt that asked for it, once": (step) => {
      const { event, shown, on, did } = step;
      return (
        did("passAnswer") === (on("answer") && wasAsking(step) && event.prompt === "key") &&
        implies(did("passAnswer"), shown.prompt === undefined)
      );
    },
    "a new attempt ends the previous one and starts its own flow": ({ event, now, on, had, argsOf }) =>
      implies(
        on("start"),
        now.join() === (had("flow") ? "flow released,flow" : "flow") && argsOf("flow")[1] === event.request,
      ),
    "a late cancel does not end another attempt": ({ event, on, had, has, argsOf }) =>
      implies(on("cancel") && argsOf("on start")[0]?.attempt !== event.attempt, has("flow") === had("flow")),
    "the flow's end is shown, with the reason for a failure": ({ event, shown, on }) =>
      implies(on("succeeded"), shown.state === "done") &&
      implies(on("failed"), shown.state === "failed" && shown.reason === event.reason),
    "an attempt that is not finished in time fails and says so": ({ shown, on, has }) =>
      has("flow") === has("after patience") &&
      implies(on("after patience"), shown.state === "failed" && shown.reason?.includes("15 minutes")),
    "a cancel ends its own attempt": ({ event, shown, on, had, argsOf }) =>
      implies(on("cancel") && had("flow") && argsOf("on start")[0].attempt === event.attempt, shown.state === "idle"),
    "a note or a prompt of the flow is shown": ({ event, shown, on }) =>
      implies(on("noted"), shown.notes.at(-1) === event.note) && implies(on("prompted"), shown.prompt === event.prompt),
    "a prompt disappears when it is withdrawn or its flow ends": ({ shown, on, has }) =>
      implies(on("withdrawn") || !has("flow"), shown.prompt === undefined),
  },
  alwaysReachable: { "its process can always be ended": (snapshot) => !snapshot.matches("open") },
} satisfies Model;
