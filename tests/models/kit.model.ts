import { kitMachine } from "../../machines/kit/lifecycle.ts";
import { type Fold, implies, type Model, type Step } from "./model.ts";

const isReady = ({ previous }: Step) =>
  previous("build", "build done", "hostPart", "on withdrawn", "on broke") === "build done";
const allowedVersion = (fold: Fold) =>
  fold<string | undefined>(undefined, { "on allowed": (_, { version }) => version, "on withdrawn": () => undefined });
const isOtherVersion = ({ fold, foldBefore }: Step) => allowedVersion(fold) !== allowedVersion(foldBefore);
/** A part can break only once it is built. */
const hasFailed = (fold: Fold) =>
  fold("unbuilt", {
    build: () => "unbuilt",
    "on withdrawn": () => "unbuilt",
    "build done": () => "built",
    "build failed": () => "failed",
    "on after startDeadline": () => "failed",
    "on broke": (state) => (state === "built" ? "failed" : state),
  }) === "failed";

export default {
  machine: kitMachine,
  tasks: ["build"],
  resources: ["hostPart"],
  sentBy: { started: "hostPart" },
  events: (snapshot) => [
    ...["one", "two"].map((version) => ({ type: "allowed", version })),
    ...["withdrawn", "needed", "restart"].map((type) => ({ type })),
    { type: "broke", reason: "It threw." },
    ...(snapshot.matches("live") ? [{ type: "started" }] : []),
  ],
  shows: (snapshot) => ({
    off: snapshot.matches("halted"),
    failed: snapshot.matches("failed"),
    version: snapshot.context.version,
    reason: snapshot.context.reason,
  }),
  invariants: {
    "nothing is built or run unless it is allowed": ({ has, fold }) =>
      implies(has("build", "hostPart"), allowedVersion(fold) !== undefined),
    "a host part runs only on a finished build": ({ now, trace }) =>
      implies(
        now.includes("hostPart"),
        trace("build", "build done", "build failed", "hostPart").endsWith("build done,hostPart"),
      ),
    "another version or a withdrawn grant ends the running part": (step) =>
      implies(step.had("hostPart") && isOtherVersion(step), step.did("hostPart released")),
    "it is shown as failed, with the reason, from a failure until it is built again or withdrawn": ({ shown, fold }) =>
      shown.failed === hasFailed(fold) && shown.failed === (shown.reason !== undefined),
    "it is built when another version is allowed, or when it is restarted after a failure": (step) =>
      step.did("build") ===
      ((step.on("allowed") && isOtherVersion(step)) || (step.on("restart") && hasFailed(step.foldBefore))),
    "it shows the allowed version, and is off without one": ({ shown, fold }) =>
      shown.version === allowedVersion(fold) && shown.off === (shown.version === undefined),
    "a built kit starts its host part on first use": (step) =>
      step.did("hostPart") === (step.on("needed") && isReady(step)),
    "a start has a deadline until the part reports that it has started": ({ has, latest }) =>
      has("after startDeadline") === (has("hostPart") && latest("hostPart", "on started") === "hostPart"),
    "a failed build, a broken part or a missed deadline stops it": ({ has, fold }) =>
      implies(hasFailed(fold), !has("build", "hostPart")),
  },
  alwaysReachable: {
    "it can always run again": (snapshot) => snapshot.matches({ live: "running" }),
    "it can always be stopped": (snapshot) => snapshot.matches("halted"),
  },
} satisfies Model;
