import { antigravityServerMachine } from "../../kits/acp/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const release = { version: "1", url: "a", size: 1, sha256: "" };
const FROM_THE_PAUSE = [{ type: "paused" }, { type: "busy" }, { type: "failed", error: "It went wrong." }];
const STEPS = ["download", "download done", "unpack done", "tidy"];
const isIdle = ({ had }: Step) => !had("download", "unpack", "pause", "tidy");
const FAILURES = ["on failed", ...["download", "unpack", "replace", "remove", "tidy"].map((task) => `${task} failed`)];

export default {
  machine: antigravityServerMachine,
  tasks: ["download", "unpack", "replace", "remove", "tidy"],
  resources: ["pause"],
  sentBy: { paused: "pause", busy: "pause", failed: "pause" },
  events: (snapshot) => [
    { type: "download", release },
    { type: "remove" },
    { type: "cancel" },
    ...(snapshot.matches({ changing: "pausing" }) ? FROM_THE_PAUSE : []),
  ],
  shows: (snapshot) => ({
    problem: snapshot.context.problem,
    waiting: snapshot.matches({ changing: { pausing: "waiting" } }),
  }),
  invariants: {
    "nothing is fetched unless the user asks": ({ event, now }) =>
      implies(now.includes("download"), event.type === "download"),
    "only an archive that has passed its checks is unpacked": ({ now }) =>
      now.includes("unpack") === now.includes("download done"),
    "only a completely downloaded and unpacked release replaces the server": ({ now, trace }) =>
      implies(now.includes("replace"), trace(...STEPS).endsWith("download,download done,unpack done")),
    "the server changes only while its runtime is paused": ({ on, did, has }) =>
      implies(did("replace", "remove"), on("paused")) && implies(has("replace", "remove"), has("pause")),
    "a download never removes the server": ({ now, trace }) =>
      implies(now.includes("remove"), trace(...STEPS).endsWith("tidy")),
    "the catalogs are refreshed after each change": ({ now }) =>
      now.includes("refreshCatalogs") === (now.includes("replace done") || now.includes("remove done")),
    "temporary files are always removed before it becomes idle": ({ all, has }) =>
      implies(!has("download", "unpack", "pause", "tidy"), all.at(-1)!.name.startsWith("tidy ")),
    "a problem is shown from a failure until the next attempt, and never for a cancel": ({ shown, latest }) =>
      (shown.problem !== undefined) === FAILURES.includes(latest("download", "pause", ...FAILURES) ?? ""),
    "a request starts its work if nothing else is under way": (step) => {
      const { on, has, argsOf } = step;
      return (
        implies(on("download") && isIdle(step), has("download") && argsOf("download")[0] === release) &&
        implies(on("remove") && isIdle(step), has("pause"))
      );
    },
    "an unpacked release waits for a pause, and then replaces the server": ({ on, has, eventBehind }) =>
      implies(on("unpack done"), has("pause")) &&
      implies(on("paused"), has(eventBehind("pause")?.type === "remove" ? "remove" : "replace")),
    "every success, failure and timely cancel is followed by a clean-up": (step) => {
      const { on, did, had } = step;
      return (
        did("tidy") ===
        (on(
          "init",
          "failed",
          "download failed",
          "unpack failed",
          "replace done",
          "replace failed",
          "remove done",
          "remove failed",
        ) ||
          (on("cancel") && !isIdle(step) && !had("replace", "remove", "tidy")))
      );
    },
    "it is shown as waiting exactly while a running turn delays the pause": ({ shown, latest }) =>
      shown.waiting === (latest("on busy", "on paused", "tidy") === "on busy"),
    "it accepts requests again after the clean-up": ({ on, has }) =>
      implies(on("tidy done", "tidy failed"), !has("download", "unpack", "pause", "tidy")),
  },
  alwaysReachable: { "a server can always be installed": (now) => now.matches({ changing: "replacing" }) },
} satisfies Model;
