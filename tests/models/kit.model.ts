import { kitMachine } from "../../machines/kit/lifecycle.ts";
import { implies, type Model, type Step } from "./model.ts";
const isReady = ({ previous }: Step) =>
  previous("build", "build done", "hostPart", "on withdrawn", "on broke") === "build done";
const allowedVersion = ({ latest, argsOf }: Step) =>
  latest("on allowed", "on withdrawn") === "on allowed" ? argsOf("on allowed")[0].version : undefined;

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
  invariants: {
    "nothing is built or run unless it is allowed": ({ after, now }) =>
      implies(
        now.includes("build") || now.includes("hostPart") || after.matches("live"),
        after.context.version !== undefined,
      ),
    "a host part runs only on a finished build": ({ now, trace }) =>
      implies(
        now.includes("hostPart"),
        trace("build", "build done", "build failed", "hostPart").endsWith("build done,hostPart"),
      ),
    "another version, or a withdrawal, ends the part that runs": ({ before, after, now }) =>
      implies(
        before.matches("live") && after.context.version !== before.context.version,
        now.includes("hostPart released"),
      ),
    "one that has failed says why, and stays stopped until it is edited or restarted": ({ before, after, event }) =>
      after.matches("failed") === (after.context.reason !== undefined) &&
      implies(
        before.matches("failed") && (event.type === "needed" || event.version === before.context.version),
        after.matches("failed"),
      ),
    "it is built when another version is allowed, or when it is restarted after a failure": (step) => {
      const { before, event, after, on, did } = step;
      return (
        after.context.version === allowedVersion(step) &&
        did("build") ===
          ((on("allowed") && event.version !== before.context.version) || (on("restart") && before.matches("failed")))
      );
    },
    "a withdrawal stops everything": ({ after, on }) => implies(on("withdrawn"), after.matches("halted")),
    "a built kit starts its host part on first use": (step) =>
      step.did("hostPart") === (step.on("needed") && isReady(step)),
    "a start has a deadline until the part reports": ({ has, latest }) =>
      has("after startDeadline") === (has("hostPart") && latest("hostPart", "on started") === "hostPart"),
    "a failed build, a broken part or a missed deadline stops it": (step) => {
      const { after, on, had } = step;
      return implies(
        on("build failed", "after startDeadline") || (on("broke") && (had("hostPart") || isReady(step))),
        after.matches("failed"),
      );
    },
  },
  alwaysReachable: {
    "it can always run again": (snapshot) => snapshot.matches({ live: "running" }),
    "it can always be stopped": (snapshot) => snapshot.matches("halted"),
  },
} satisfies Model;
