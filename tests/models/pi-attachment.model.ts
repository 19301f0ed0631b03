import { attachmentMachine, RETRY_DELAYS_MS } from "../../machines/pi/attachment.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: attachmentMachine,
  inputs: [{ barred: false }, { barred: true }],
  resources: ["link"],
  sentBy: { "snapshot.received": "link", pinged: "link", "link.closed": "link" },
  events: () => ["snapshot.received", "pinged", "link.closed", "wake", "owner.left"].map((type) => ({ type })),
  invariants: {
    "the session is freed when its owner leaves, and by nothing else": ({ event, now }) =>
      now.includes("reportLeft") === (event.type === "owner.left"),
    "a host that may not attach never dials": ({ input, trace }) => implies(input.barred, trace("link") === ""),
    "each link starts from a snapshot": ({ has, latest }) =>
      implies(has("after silence"), latest("link", "resnapshot") === "resnapshot"),
    "each ping after the snapshot is answered, and has no other effect": ({ now, on, had }) =>
      implies(on("pinged") && had("after silence"), now.join() === "pong"),
    "a host that may attach dials at the start, after the pause and when it is woken": ({ input, on, did, had }) =>
      implies(on("init") ? !input.barred : on("after retry", "wake") && had("after retry"), did("link")),
    "every snapshot that arrives on a link is applied": ({ on, did, had }) =>
      did("resnapshot") === (on("snapshot.received") && had("link")),
    "a closed or silent link is dropped, reported and dialled again later": ({ on, did, had, has }) =>
      implies(
        (on("link.closed") && had("link")) || on("after snapshotDeadline", "after silence"),
        did("reportAway") && !has("link") && has("after retry"),
      ),
    "the pause grows with each failure since the last snapshot, up to a limit": ({ timerMs, did, count }) =>
      implies(
        did("reportAway"),
        timerMs === RETRY_DELAYS_MS[Math.min(count("reportAway", "resnapshot"), RETRY_DELAYS_MS.length) - 1],
      ),
    "every link has a deadline, which its first snapshot and each ping renew": ({ timerMs, did, has, latest }) =>
      implies(has("link"), has(latest("link", "resnapshot") === "link" ? "after snapshotDeadline" : "after silence")) &&
      implies(did("pong"), timerMs !== undefined),
  },
  alwaysReachable: {
    "Tau can always take over again": (snapshot) => snapshot.matches("left"),
  },
} satisfies Model;
