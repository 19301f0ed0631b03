import { pairingMachine } from "../../machines/host/pairing.ts";
import { implies, type Model } from "./model.ts";

const terms = { access: "read", idleDays: 30 };

export default {
  machine: pairingMachine,
  tasks: ["workOutDigits"],
  resources: ["showRequest"],
  events: () => [
    { type: "nonce", nonce: "n", bound: true },
    { type: "allow", terms },
    { type: "deny" },
    { type: "link.closed" },
  ],
  invariants: {
    "a token is issued exactly when the owner allows a request that is being shown": ({ on, did, had }) =>
      did("grant") === (on("allow") && had("showRequest")),
    "a request gives at most one token, and none after a refusal": ({ trace }) =>
      !trace("grant", "refuse").includes(","),
    "the token has the terms that the owner chose": ({ did, argsOf }) =>
      implies(did("grant"), argsOf("grant")[0] === terms),
    "the host sends its commitment before it accepts one nonce, and only then reveals its own": ({ trace }) =>
      /^commit(,workOutDigits(,reveal)?)?$/.test(trace("commit", "workOutDigits", "reveal")),
    "a device cannot learn the digits without its request being shown to the owner": ({ now }) =>
      now.includes("reveal") === now.includes("showRequest"),
    "a request that has ended is no longer shown, and its link is closed": ({ ended, has, trace }) =>
      implies(ended, trace("hangUp") === "hangUp" && !has("showRequest")),
    "a request that nobody answers expires": ({ on, did }) => implies(on("after lifetime"), did("refuse")),
    "a closed link, a second nonce, a failure or a missed deadline ends the pairing": ({ on, did, count }) =>
      implies(
        on("link.closed", "workOutDigits failed", "after exchangeDeadline", "after lifetime") ||
          (on("nonce") && count("on nonce") > 1),
        did("hangUp"),
      ),
    "the first nonce leads to a request that is shown to the owner": ({ on, has, count }) =>
      implies(on("nonce") && count("on nonce") === 1, has("workOutDigits")) &&
      implies(on("workOutDigits done"), has("showRequest")),
    "the owner's answer ends the pairing, and is sent to the device": ({ on, did, had }) =>
      implies(on("allow", "deny") && had("showRequest"), did("hangUp") && did(on("deny") ? "refuse" : "grant")),
    "the waits for the device and for the owner have deadlines": ({ timerMs, did }) =>
      implies(did("commit", "reveal"), timerMs !== undefined),
  },
  alwaysReachable: { "it can always end": (snapshot) => snapshot.matches("ended") },
} satisfies Model;
