import { createConnectionActor } from "../../actors/client/connection.ts";
import { connectionMachine } from "../../machines/client/connection.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: connectionMachine,
  create: (effects, clock) => createConnectionActor(effects, clock),
  resources: ["link"],
  sentBy: { welcomed: "link", rejected: "link", pinged: "link", "link.closed": "link" },
  events: () => [
    ...["welcomed", "pinged", "link.closed", "wake"].map((type) => ({ type })),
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
    "a welcome resets the back-off": ({ after }) =>
      implies(after.matches({ linked: "online" }), after.context.failures === 0),
  },
  alwaysReachable: { "it can always come online": (snapshot) => snapshot.matches({ linked: "online" }) },
} satisfies Model;
