import { remoteHostLinkMachine, linkStatusOf } from "../../machines/host/remote-host-link.ts";
import { implies, type Model, type Step } from "./model.ts";

const ONLINE = { linked: "online" };
const wasRefused = ({ previous }: Step) => previous("link", "refuseAsks") === "refuseAsks";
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
  shows: linkStatusOf,
  invariants: {
    "frames are relayed only between a welcome and the end of that link": ({ has, trace, latest }) =>
      /^(attach,detach,?)*(attach)?$/.test(trace("attach", "detach")) &&
      implies(latest("attach", "detach") === "attach", has("link") && latest("link", "attach") === "attach"),
    "an idle remote host is dialled only when something needs it": (step) =>
      implies(!step.had("link", "after backOff") && !wasRefused(step), step.did("link") === step.on("wanted")),
    "a remote host that is needed is linked or will be dialled again, unless it has refused": (step) =>
      implies(isWanted(step), step.has("link", "after backOff") || step.latest("link", "refuseAsks") === "refuseAsks"),
    "an unreachable remote host is tried again only while it is needed": (step) =>
      implies(step.has("after backOff"), isWanted(step)),
    "after a changed key, it dials again only when the user retries": (step) =>
      implies(wasRefused(step), step.did("link") === step.on("retry")),
    "requests are refused at once, instead of waiting, when the remote host has refused the link": (step) =>
      step.did("refuseAsks") === (wasRefused(step) ? step.on("hurry") : step.on("refused") && isGreeting(step)),
    "while it is needed, each ping is answered and has no other effect": (step) =>
      implies(step.on("pinged") && isOnline(step) && isWanted(step), step.now.join() === "pong"),
    "it is shown as online exactly while frames are relayed": ({ shown, latest }) =>
      (shown.status === "online") === (latest("attach", "detach") === "attach"),
    "a welcome brings it online": (step) => step.did("attach") === (step.on("welcomed") && isGreeting(step)),
    "a refusal ends the link and is shown": (step) => {
      const { event, shown, on, did, has } = step;
      return implies(
        on("refused") && isGreeting(step),
        !has("link", "after backOff") && shown.status === event.status && did("refuseAsks"),
      );
    },
    "a lost or silent link is shown as unreachable, and dialled again later if it is needed": (step) =>
      implies(
        isLost(step),
        !step.has("link") && step.shown.status === "unreachable" && step.has("after backOff") === isWanted(step),
      ),
    "it dials at once when the back-off ends, new work arrives or the user retries": ({ on, did, had }) =>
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
    "it can always become idle without a fault": (snapshot) => linkStatusOf(snapshot as never).status === "idle",
  },
} satisfies Model;
