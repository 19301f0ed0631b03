import { remoteHostLinkMachine, linkStatusOf } from "../../machines/host/remote-host-link.ts";
import { implies, type Model, type Step } from "./model.ts";

const ONLINE = { linked: "online" };
const REFUSED = "refused";
const isWanted = ({ latest }: Step) => latest("on wanted", "on unwanted") === "on wanted";
const isOnline = ({ previous }: Step) => previous("attach", "detach") === "attach";
const isGreeting = (step: Step) => step.had("link") && !isOnline(step);
const isLost = ({ on, had }: Step) => (on("lost") && had("link")) || on("after welcomeDeadline", "after silence");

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
    "a machine that is needed is never put to rest": (step) => implies(isWanted(step), !step.after.matches("resting")),
    "an unreachable machine is tried again only while it is needed": (step) =>
      implies(step.has("after backOff"), isWanted(step)),
    "after a changed key, only the user has it dialled again": ({ before, event, now }) =>
      implies(before.matches(REFUSED), now.includes("link") === (event.type === "retry")),
    "no ask waits for a machine that was refused": ({ before, after, event, now }) =>
      now.includes("refuseAsks") === (after.matches(REFUSED) && (!before.matches(REFUSED) || event.type === "hurry")),
    "while it is needed, each ping is answered and disturbs nothing else": ({ before, event, now }) =>
      implies(event.type === "pinged" && before.matches(ONLINE) && before.context.wanted, now.join() === "pong"),
    "it is shown as online exactly while it is": ({ after }) =>
      (linkStatusOf(after).status === "online") === after.matches(ONLINE),
    "a welcome brings it online": (step) => step.did("attach") === (step.on("welcomed") && isGreeting(step)),
    "a refusal ends the link and is shown": (step) => {
      const { event, after, on, did, has } = step;
      return implies(
        on("refused") && isGreeting(step),
        !has("link", "after backOff") && linkStatusOf(after as never).status === event.status && did("refuseAsks"),
      );
    },
    "a lost or silent link is shown as unreachable, and dialled again later if it is needed": (step) =>
      implies(
        isLost(step),
        !step.has("link") &&
          linkStatusOf(step.after as never).status === "unreachable" &&
          step.has("after backOff") === isWanted(step),
      ),
    "the end of the back-off, new work or the user's retry dials at once": ({ on, did, had }) =>
      implies(had("after backOff") && on("after backOff", "hurry", "retry"), did("link")),
    "the back-off starts short, and grows with each failure": (step) => {
      const { timerMs, did, eventBehind } = step;
      return (
        implies(
          isLost(step) && isWanted(step) && (did("detach") || eventBehind("link")?.type === "wanted"),
          timerMs === 250,
        ) &&
        implies(
          isLost(step) && isWanted(step) && !did("detach") && eventBehind("link")?.delay === "backOff",
          timerMs! > 250,
        )
      );
    },
    "every link has a deadline, which each ping renews": ({ timerMs, did, has }) =>
      implies(has("link"), has("after welcomeDeadline", "after silence")) &&
      implies(did("pong"), has("after silence") && timerMs !== undefined),
    "a link that nobody needs is closed after three pings, and not before": (step) => {
      const { on, did, has, count } = step;
      return (
        implies(
          on("pinged") && isOnline(step) && !did("pong"),
          !isWanted(step) && !has("link", "after backOff") && count("pong", "on wanted") >= 3,
        ) && implies(did("pong") && !isWanted(step), count("pong", "on wanted", "on unwanted", "link") <= 3)
      );
    },
  },
  alwaysReachable: {
    "it can always come online": (snapshot) => snapshot.matches(ONLINE),
    "it can always come to rest without a fault": (snapshot) => linkStatusOf(snapshot as never).status === "idle",
  },
} satisfies Model;
