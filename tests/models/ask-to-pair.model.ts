import { askToPairMachine } from "../../machines/client/link/pairing.ts";
import { implies, type Model, type Step } from "./model.ts";

const failedAs = ({ did, argsOf }: Step, reason: string) => did("fail") && argsOf("fail")[0] === reason;
const EXPECTED: Record<string, string> = { link: "committed", sendNonce: "revealed", showDigits: "granted" };
const isInTurn = ({ event, previous }: Step) =>
  EXPECTED[previous("link", "sendNonce", "checkCommitment", "showDigits") ?? ""] === event.type;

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
  shows: ({ status, value }) => ({ outcome: status === "done" ? value : undefined }),
  invariants: {
    "the device's nonce is sent once, and only in reply to a commitment": ({ event, now, trace }) =>
      implies(now.includes("sendNonce"), event.type === "committed") && !trace("sendNonce").includes(","),
    "digits are shown only for the nonce that the host committed to, and a token is stored only after that": ({
      trace,
    }) =>
      /^(sendNonce(,checkCommitment done,showDigits(,keep)?)?)?$/.test(
        trace("sendNonce", "checkCommitment done", "showDigits", "keep"),
      ),
    "it dials once": ({ trace }) => trace("link") === "link",
    "it ends with either a token or a reason for the failure, never both": ({ shown, trace }) =>
      trace("keep", "fail") === (shown.outcome === "paired" ? "keep" : shown.outcome === "failed" ? "fail" : ""),
    "a refusal, a closed link or a cancel ends it with that reason": (step) =>
      implies(step.on("refused"), failedAs(step, step.event.reason)) &&
      implies(step.on("link.closed"), failedAs(step, "lost")) &&
      implies(step.on("cancel"), failedAs(step, "cancelled")),
    "a message out of order, or a nonce that does not match the commitment, counts as tampering": (step) =>
      failedAs(step, "tampered") ===
      (step.on("checkCommitment failed") || (step.on("committed", "revealed", "granted") && !isInTurn(step))),
    "each message that arrives in order leads to the next step": (step) =>
      implies(
        isInTurn(step),
        step.did(step.on("committed") ? "sendNonce" : step.on("revealed") ? "checkCommitment" : "keep"),
      ) && implies(step.on("checkCommitment done"), step.did("showDigits")),
    "every wait for the host has a deadline, which ends the request": (step) => {
      const { timerMs, on, did } = step;
      return (
        implies(did("link", "sendNonce", "showDigits"), timerMs !== undefined) &&
        implies(on("after exchangeDeadline"), failedAs(step, "lost")) &&
        implies(on("after lifetime"), failedAs(step, "expired"))
      );
    },
    "the link is held until it ends": ({ has, trace }) => has("link") === (trace("keep", "fail") === ""),
  },
  alwaysReachable: { "it can always end": (snapshot) => snapshot.status === "done" },
} satisfies Model;
