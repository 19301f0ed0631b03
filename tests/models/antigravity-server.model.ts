import { antigravityServerMachine } from "../../kits/acp/machine.ts";
import { implies, type Model } from "./model.ts";

const release = { version: "1", url: "a", size: 1, sha256: "" };
const FROM_THE_PAUSE = [{ type: "paused" }, { type: "busy" }, { type: "failed", error: "It went wrong." }];
const STEPS = ["download", "download done", "unpack done", "tidy"];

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
  },
  alwaysReachable: { "a server can always be installed": (now) => now.matches({ changing: "replacing" }) },
} satisfies Model;
