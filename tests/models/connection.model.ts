import { connectionMachine, statusOf } from "../../machines/client/link/connection.ts";
import { implies, type Model, type Step } from "./model.ts";

const isOnline = ({ previous }: Step) => previous("attach", "detach") === "attach";
const isGreeting = (step: Step) => step.had("link") && !isOnline(step);

export default {
  machine: connectionMachine,
  resources: ["link"],
  sentBy: { welcomed: "link", rejected: "link", pinged: "link", ponged: "link", "link.closed": "link" },
  events: () => [
    ...["welcomed", "pinged", "ponged", "link.closed", "wake", "returned"].map((type) => ({ type })),
    ...["version", "signed-out"].map((reason) => ({ type: "rejected", reason })),
  ],
  shows: statusOf,
  invariants: {
    "requests are sent, and the status is online, only between a welcome and the end of that link": ({
      shown,
      has,
      trace,
      latest,
    }) =>
      /^(attach,detach,?)*(attach)?$/.test(trace("attach", "detach")) &&
      (shown === "online") === (latest("attach", "detach") === "attach") &&
      implies(shown === "online", has("link") && latest("link", "attach") === "attach"),
    "each ping is answered, and has no other effect": (step) =>
      implies(step.on("pinged") && isOnline(step), step.now.join() === "pong"),
    "a rejected client dials again only when it is woken": ({ on, did, had }) =>
      implies(!on("init") && !had("link", "after retry"), did("link") === on("wake")),
    "when the user returns to the page, a link that seems alive is pinged and kept": ({ now, on, had }) =>
      implies(on("returned") && had("after silence"), now.join() === "ping"),
    "a link that does not answer that ping is closed, and the next one is dialled at once": ({ event, now }) =>
      implies(event.type.includes("proofDeadline"), now.includes("link released") && now.at(-1) === "link"),
    "requests are sent from the moment of a welcome": (step) =>
      step.did("attach") === (step.on("welcomed") && isGreeting(step)),
    "a link that closes or falls silent is dropped, and dialled again after a pause": ({ on, had, has }) =>
      implies(
        (on("link.closed") && had("link")) || on("after welcomeDeadline", "after silence"),
        !has("link") && has("after retry"),
      ),
    "the pause is short after a welcome, and grows with each failure": ({ timerMs, did, has, latest }) =>
      implies(did("detach") && has("after retry"), timerMs === 100) &&
      implies(
        did("link released") && has("after retry") && latest("attach", "on after retry") === "on after retry",
        timerMs! > 100,
      ),
    "it dials at once when the pause ends, it is woken or the user returns": ({ on, did, had }) =>
      implies(had("after retry") && on("after retry", "wake", "returned"), did("link")),
    "a rejection ends the link and is shown with its reason": (step) => {
      const { event, shown, on, has } = step;
      return implies(
        on("rejected") && isGreeting(step),
        !has("link") && shown === (event.reason === "version" ? "outdated" : "signed-out"),
      );
    },
    "every link has a deadline, which a ping or an awaited pong renews": (step) => {
      const { timerMs, on, had, has } = step;
      return (
        implies(has("link"), has("after welcomeDeadline", "after silence", "after proofDeadline")) &&
        implies(
          (on("pinged") && had("after silence")) || (on("ponged") && isOnline(step) && had("after proofDeadline")),
          has("after silence") && timerMs !== undefined,
        )
      );
    },
    "when the user returns to the page, the link has only a short time to answer": ({ on, had, has }) =>
      implies(on("returned") && had("link"), has("after proofDeadline")),
    "a new link gets the full time for its welcome, and then for its first ping": ({ did, has }) =>
      implies(did("link"), has("after welcomeDeadline")) && implies(did("attach"), has("after silence")),
  },
  alwaysReachable: { "it can always come online": (snapshot) => snapshot.matches({ linked: "online" }) },
} satisfies Model;
