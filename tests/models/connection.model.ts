import { connectionMachine } from "../../machines/client/connection.ts";
import { implies, type Model } from "./model.ts";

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
    "a welcome resets the back-off": ({ after }) =>
      implies(after.matches({ linked: "online" }), after.context.failures === 0),
  },
  alwaysReachable: { "it can always come online": (snapshot) => snapshot.matches({ linked: "online" }) },
} satisfies Model;
