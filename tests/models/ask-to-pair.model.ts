import { askToPairMachine } from "../../machines/client/pairing.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: askToPairMachine,
  tasks: ["checkCommitment"],
  resources: ["link"],
  sentBy: { committed: "link", revealed: "link", granted: "link", refused: "link", "link.closed": "link" },
  events: () => [
    { type: "committed", commitment: "c" },
    { type: "revealed", nonce: "n" },
    { type: "granted", grant: { token: "t" } },
    { type: "refused", reason: "denied" },
    { type: "link.closed" },
    { type: "cancel" },
  ],
  invariants: {
    "the device's nonce leaves once, and only for a commitment": ({ event, now, trace }) =>
      implies(now.includes("sendNonce"), event.type === "committed") && !trace("sendNonce").includes(","),
    "digits show only for the nonce that was committed to, and a token is kept only after them": ({ trace }) =>
      /^(sendNonce(,checkCommitment done,showDigits(,keep)?)?)?$/.test(
        trace("sendNonce", "checkCommitment done", "showDigits", "keep"),
      ),
    "it dials once": ({ trace }) => trace("link") === "link",
    "it ends with a token or a reason, never both": ({ after, trace }) =>
      trace("keep", "fail") === (after.matches("paired") ? "keep" : after.matches("failed") ? "fail" : ""),
  },
  alwaysReachable: { "it can always end": (snapshot) => snapshot.status === "done" },
} satisfies Model;
