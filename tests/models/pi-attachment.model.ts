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
    "a barred host never dials": ({ after, trace }) => implies(after.context.barred, trace("link") === ""),
    "each link starts from a snapshot": ({ after, trace }) =>
      implies(after.matches({ linked: "attached" }), trace("link", "resnapshot").endsWith("resnapshot")),
    "a lost link is reported": ({ before, after, now }) =>
      implies(before.matches("linked") && after.matches("away"), now.includes("reportAway")),
    "the back-off is bounded, and a snapshot resets it": ({ after }) =>
      after.context.failures <= (after.matches({ linked: "attached" }) ? 0 : RETRY_DELAYS_MS.length),
    "each ping is answered, and disturbs nothing else": ({ before, event, now }) =>
      implies(event.type === "pinged" && before.matches({ linked: "attached" }), now.join() === "pong"),
  },
  alwaysReachable: {
    "Tau can always take over again": (snapshot) => snapshot.matches("left"),
  },
} satisfies Model;
