import { signInMachine } from "../../machines/host/sign-in.ts";
import { implies, type Model } from "./model.ts";

const SECRET = "sk-secret";
const FROM_THE_FLOW = [
  { type: "noted", note: { text: "Open the page" } },
  { type: "prompted", prompt: { id: "key", message: "Key?", secret: true } },
  { type: "withdrawn" },
  { type: "succeeded" },
  { type: "failed", reason: "Refused." },
];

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
  invariants: {
    "an answer is never kept": ({ after }) => !JSON.stringify(after.context).includes(SECRET),
    "an answer reaches only the prompt that asked for it, once": ({ before, after, event, now }) =>
      now.includes("passAnswer") === (event.type === "answer" && event.prompt === before.context.prompt?.id) &&
      implies(now.includes("passAnswer"), after.context.prompt === undefined),
    "a new attempt ends the one before and starts its own flow": ({ before, event, now, all }) =>
      implies(
        event.type === "start",
        now.join() === (before.matches("open") ? "flow released,flow" : "flow") &&
          all.at(-1)?.args[1] === event.request,
      ),
    "a late cancel does not end another attempt": ({ before, after, event }) =>
      implies(
        event.type === "cancel" && before.context.attempt === "b",
        after.matches("open") === before.matches("open"),
      ),
    "the flow's end is shown, with the reason for a failure": ({ event, after, on }) =>
      implies(on("succeeded"), after.matches("done")) &&
      implies(on("failed"), after.matches("failed") && after.context.reason === event.reason),
    "an attempt that is not finished in time fails and says so": ({ after, on, has }) =>
      has("flow") === has("after patience") &&
      implies(on("after patience"), after.matches("failed") && after.context.reason?.includes("15 minutes")),
    "a cancel ends its own attempt": ({ event, after, on, had, argsOf }) =>
      implies(on("cancel") && had("flow") && argsOf("on start")[0].attempt === event.attempt, after.matches("idle")),
    "a note or a prompt of the flow is shown": ({ event, after, on }) =>
      implies(on("noted"), after.context.notes.at(-1) === event.note) &&
      implies(on("prompted"), after.context.prompt === event.prompt),
    "a prompt goes when it is withdrawn or its flow ends": ({ after, on, has }) =>
      implies(on("withdrawn") || !has("flow"), after.context.prompt === undefined),
  },
  alwaysReachable: { "its process can always be ended": (snapshot) => !snapshot.matches("open") },
} satisfies Model;
