import { remoteHostLinkMachine, standingOf } from "../../machines/host/remote-host-link.ts";
import { implies, type Model } from "./model.ts";

const ONLINE = { linked: "online" };
const REFUSED = "refused";

export default {
  machine: remoteHostLinkMachine,
  resources: ["link"],
  sentBy: { welcomed: "link", refused: "link", pinged: "link", lost: "link" },
  events: () => [
    ...["wanted", "unwanted", "hurry", "retry", "pinged"].map((type) => ({ type })),
    { type: "welcomed", access: "write" },
    { type: "refused", status: "key-changed", problem: "Another key." },
    { type: "lost", problem: "It does not answer." },
  ],
  invariants: {
    "frames are relayed only between a welcome and the end of that link": ({ after, trace }) =>
      (after.matches(ONLINE) ? /^(attach,detach,)*attach$/ : /^(attach,detach,?)*$/).test(trace("attach", "detach")),
    "a machine that nobody needs is not dialled": ({ before, event, now }) =>
      implies(before.matches("resting"), now.includes("link") === (event.type === "wanted")),
    "a machine that is needed is never put to rest": ({ after }) =>
      implies(after.context.wanted, !after.matches("resting")),
    "an unreachable machine is tried again only while it is needed": ({ after }) =>
      implies(after.matches("unreachable"), after.context.wanted),
    "after a changed key, only the user has it dialled again": ({ before, event, now }) =>
      implies(before.matches(REFUSED), now.includes("link") === (event.type === "retry")),
    "no ask waits for a machine that was refused": ({ before, after, event, now }) =>
      now.includes("refuseAsks") === (after.matches(REFUSED) && (!before.matches(REFUSED) || event.type === "hurry")),
    "while it is needed, each ping is answered and disturbs nothing else": ({ before, event, now }) =>
      implies(event.type === "pinged" && before.matches(ONLINE) && before.context.wanted, now.join() === "pong"),
    "it is shown as online exactly while it is": ({ after }) =>
      (standingOf(after).status === "online") === after.matches(ONLINE),
    "a welcome resets the back-off": ({ after }) => implies(after.matches(ONLINE), after.context.failures === 0),
  },
  alwaysReachable: {
    "it can always come online": (snapshot) => snapshot.matches(ONLINE),
    "it can always come to rest": (snapshot) => snapshot.matches("resting"),
  },
} satisfies Model;
