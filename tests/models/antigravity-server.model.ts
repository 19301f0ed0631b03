import { antigravityServerMachine } from "../../kits/acp/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const release = { version: "1", url: "a", size: 1, sha256: "" };
const FROM_THE_PAUSE = [{ type: "paused" }, { type: "busy" }, { type: "failed", error: "It went wrong." }];
const STEPS = ["download", "download done", "unpack done", "tidy"];
const isIdle = ({ had }: Step) => !had("download", "unpack", "pause", "tidy");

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
  invariants: {
    "nothing is fetched unless the user asks": ({ event, now }) =>
      implies(now.includes("download"), event.type === "download"),
    "only an archive that has passed its checks is unpacked": ({ now }) =>
      now.includes("unpack") === now.includes("download done"),
    "only a whole release replaces the server": ({ now, trace }) =>
      implies(now.includes("replace"), trace(...STEPS).endsWith("download,download done,unpack done")),
    "the server changes only while its turns are held back": ({ event, now, after, trace }) =>
      implies(now.includes("replace") || now.includes("remove"), event.type === "paused") &&
      after.matches("changing") === trace("pause", "pause released").endsWith("pause"),
    "a download never removes the server": ({ now, trace }) =>
      implies(now.includes("remove"), trace(...STEPS).endsWith("tidy")),
    "the catalogs are refreshed after each change": ({ now }) =>
      now.includes("refreshCatalogs") === (now.includes("replace done") || now.includes("remove done")),
    "whatever happened is tidied up before it rests": ({ after, all }) =>
      implies(after.matches("idle"), all.at(-1)!.name.startsWith("tidy ")),
    "a failure is told": ({ event, now, after }) =>
      implies(
        event.type === "failed" || now.some((name) => name.endsWith(" failed")),
        after.context.problem !== undefined,
      ),
    "a cancel is no failure": ({ event, before, after }) =>
      implies(event.type === "cancel", after.context.problem === before.context.problem),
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
    "every end, failure and timely cancel is followed by tidying up": (step) => {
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
    "the user is told that it waits exactly after a turn was found running": ({ after, latest }) =>
      after.matches({ changing: { pausing: "waiting" } }) === (latest("on busy", "on paused", "tidy") === "on busy"),
    "a new attempt clears the last problem": ({ after, did }) =>
      implies(did("download", "pause"), after.context.problem === undefined),
    "it takes requests again after tidying up": ({ on, has }) =>
      implies(on("tidy done", "tidy failed"), !has("download", "unpack", "pause", "tidy")),
  },
  alwaysReachable: { "a server can always be installed": (now) => now.matches({ changing: "replacing" }) },
} satisfies Model;
