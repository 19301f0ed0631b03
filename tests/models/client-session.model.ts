import { clientSessionMachine } from "../../machines/host/client-session.ts";
import { PROTOCOL_VERSION as version } from "../../machines/protocol/frames.ts";
import { implies, type Model, type Step } from "./model.ts";
const isNew = ({ previous }: Step) => previous("welcome", "handOver") === undefined;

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
    "a client gets the access that its credential has": ({ event, did, argsOf }) =>
      implies(did("welcome"), argsOf("welcome")[0] === event.access),
    "a request before the hello ends the connection": ({ before, event, now }) =>
      implies(before.matches("greeting") && event.type === "request", now.includes("hangUp")),
    "a client that is turned away hears why before the link closes": ({ before, event, now }) =>
      implies(before.matches("greeting") && event.type === "hello", ["welcome", "reject,hangUp"].includes(now.join())),
    "a connection that asked to pair is never served": ({ trace }) => !trace("handOver", "welcome").includes(","),
    "a client that is turned away is told the right reason": ({ event, did, argsOf }) =>
      implies(did("reject"), argsOf("reject")[0] === (event.version === version ? "signed-out" : "version")),
    "a first request to pair is handed over, or refused if its version differs": (step) => {
      const { event, now, on } = step;
      return implies(
        on("pair") && isNew(step),
        now.join() === (event.version === version ? "handOver" : "refusePairing,hangUp"),
      );
    },
    "a second greeting ends the connection, and so does a request while pairing": (step) => {
      const { now, on, trace } = step;
      return implies(
        (on("hello", "pair") && !isNew(step)) || (on("request") && trace("handOver") !== ""),
        now.join() === "hangUp",
      );
    },
    "a closed link or a missed deadline ends the connection": ({ now, on }) =>
      implies(on("link.closed", "after helloDeadline", "after pongDeadline"), now.join() === "hangUp"),
    "a new connection has a deadline for its greeting": ({ on, has }) =>
      implies(on("init"), has("after helloDeadline")),
    "a welcomed client is pinged, and each pong schedules the next ping": ({ on, did, had, has }) =>
      implies(did("welcome") || (on("pong") && had("after pongDeadline")), has("after pingInterval")) &&
      implies(on("after pingInterval"), did("ping") && has("after pongDeadline")),
  },
  alwaysReachable: { "it can always close": (snapshot) => snapshot.matches("closed") },
} satisfies Model;
