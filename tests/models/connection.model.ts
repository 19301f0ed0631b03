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
  invariants: {
    "requests flow only between a welcome and the end of that link": ({ after, trace }) =>
      (after.matches({ linked: "online" }) ? /^(attach,detach,)*attach$/ : /^(attach,detach,?)*$/).test(
        trace("attach", "detach"),
      ),
    "each ping is answered, and disturbs nothing else": ({ before, event, now }) =>
      implies(event.type === "pinged" && before.matches({ linked: "online" }), now.join() === "pong"),
    "a client that was turned away dials again only when it is woken": ({ before, event, now }) =>
      implies(
        before.matches("signedOut") || before.matches("outdated"),
        now.includes("link") === (event.type === "wake"),
      ),
    "a return tests a link that seems alive, and leaves it be": ({ before, event, now }) =>
      implies(event.type === "returned" && before.matches({ linked: { online: "listening" } }), now.join() === "ping"),
    "a link that fails the test is closed, and the next is dialled with no pause": ({ event, now }) =>
      implies(event.type.includes("proofDeadline"), now.includes("link released") && now.at(-1) === "link"),
    "a welcome lets requests flow": (step) => step.did("attach") === (step.on("welcomed") && isGreeting(step)),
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
    "the end of the pause, a wake or a return dials at once": ({ on, did, had }) =>
      implies(had("after retry") && on("after retry", "wake", "returned"), did("link")),
    "a rejection ends the link and is shown with its reason": (step) => {
      const { event, after, on, has } = step;
      return implies(
        on("rejected") && isGreeting(step),
        !has("link") && statusOf(after as never) === (event.reason === "version" ? "outdated" : "signed-out"),
      );
    },
    "every link has a deadline, which a ping or the answer to a test renews": (step) => {
      const { timerMs, on, had, has } = step;
      return (
        implies(has("link"), has("after welcomeDeadline", "after silence", "after proofDeadline")) &&
        implies(
          (on("pinged") && had("after silence")) || (on("ponged") && isOnline(step) && had("after proofDeadline")),
          has("after silence") && timerMs !== undefined,
        )
      );
    },
    "a return gives the link only a short time to prove itself": ({ on, had, has }) =>
      implies(on("returned") && had("link"), has("after proofDeadline")),
    "a new link gets the full time for its welcome, and then for its first ping": ({ did, has }) =>
      implies(did("link"), has("after welcomeDeadline")) && implies(did("attach"), has("after silence")),
  },
  alwaysReachable: { "it can always come online": (snapshot) => snapshot.matches({ linked: "online" }) },
} satisfies Model;
