import { phoneHistoryMachine } from "../../machines/client/device/phone-history.ts";
import { implies, type Model, type Step } from "./model.ts";
const screenDepth = ({ argsOf, input }: Step) => argsOf("on shown")[0]?.depth ?? input.at;

export default {
  machine: phoneHistoryMachine,
  inputs: [{ at: 1 }],
  events: () => ["shown", "arrived"].flatMap((type) => [0, 1, 2].map((depth) => ({ type, depth }))),
  invariants: {
    "nothing is written while the browser is on its way back": ({ after, now }) =>
      implies(after.matches("rewinding"), !now.includes("write")),
    "the page's own way back closes nothing": ({ before, now }) =>
      implies(before.matches("rewinding"), !now.includes("stepOut") && !now.includes("follow")),
    "the user's back steps out, and writes nothing": ({ before, event, now }) =>
      implies(
        before.matches("settled") && event.type === "arrived" && event.depth < before.context.at,
        now.join() === "stepOut",
      ),
    "it never goes back past the list": ({ before, event, now, all }) =>
      implies(
        now.includes("rewind"),
        all.at(-1)?.args[0] <= (event.type === "arrived" ? event.depth : before.context.at),
      ),
    "once written, the history is as deep as the screen": ({ after, now }) =>
      implies(now.includes("write"), after.context.at === after.context.wanted),
    "an arrival is noted": ({ event, after, on, did }) =>
      implies(on("arrived") && !did("write"), after.context.at === event.depth),
    "the user's forward shows what the address names": ({ before, event, on, did, had }) =>
      did("follow") === (on("arrived") && !had("after rewindDeadline") && event.depth >= before.context.at),
    "a shallower screen rewinds the history, and any other is written": ({ before, event, on, did, had, argsOf }) =>
      implies(
        on("shown") && !had("after rewindDeadline"),
        event.depth < before.context.at
          ? did("rewind") && argsOf("rewind")[0] === before.context.at - event.depth
          : did("write"),
      ),
    "a rewind has a deadline, after which the history is written from its start": ({ on, did, has, argsOf }) =>
      implies(did("rewind"), has("after rewindDeadline")) &&
      implies(on("after rewindDeadline"), did("write") && argsOf("write")[0] === 0),
    "after a rewind, the history is brought to the depth of the latest screen": (step) => {
      const { event, after, on, did, had, has } = step;
      return (
        implies(
          on("arrived") && had("after rewindDeadline"),
          did(event.depth > screenDepth(step) ? "rewind" : "write"),
        ) && implies(did("write"), after.context.at === screenDepth(step) && !has("after rewindDeadline"))
      );
    },
  },
  alwaysReachable: { "it always settles": (snapshot) => snapshot.matches("settled") },
} satisfies Model;
