import { clientSessionMachine } from "../../machines/host/client-session.ts";
import { PROTOCOL_VERSION as version } from "../../machines/protocol/frames.ts";
import { implies, type Model } from "./model.ts";

export default {
  machine: clientSessionMachine,
  events: () => [
    { type: "hello", version, access: "write" },
    { type: "hello", version },
    { type: "hello", version: version + 1, access: "write" },
    { type: "pair", version },
    { type: "pair", version: version + 1 },
    ...["request", "pong", "link.closed"].map((type) => ({ type })),
  ],
  invariants: {
    "only a first hello with a credential and this version is welcomed": ({ now, event, before }) =>
      now.includes("welcome") ===
      (before.matches("greeting") && event.access !== undefined && event.version === version),
    "a client gets the access that its credential has": ({ all }) =>
      all.every(({ name, args }) => name !== "welcome" || args[0] === "write"),
    "a request before the hello ends the connection": ({ before, event, now }) =>
      implies(before.matches("greeting") && event.type === "request", now.includes("hangUp")),
    "a client that is turned away hears why before the link closes": ({ before, event, now }) =>
      implies(before.matches("greeting") && event.type === "hello", ["welcome", "reject,hangUp"].includes(now.join())),
    "a connection that asked to pair is never served": ({ trace }) => !trace("handOver", "welcome").includes(","),
    "a ping that goes unanswered ends the connection": ({ before, event, now }) =>
      implies(before.matches({ serving: "pinged" }) && event.type.startsWith("xstate.after"), now.includes("hangUp")),
  },
  alwaysReachable: { "it can always close": (snapshot) => snapshot.matches("closed") },
} satisfies Model;
