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
    "only a first hello with a credential and the same protocol version is welcomed": (step) =>
      step.did("welcome") === (isNew(step) && step.event.access !== undefined && step.event.version === version),
    "a client gets the access that its credential has": ({ event, did, argsOf }) =>
      implies(did("welcome"), argsOf("welcome")[0] === event.access),
    "a request before the hello ends the connection": (step) =>
      implies(isNew(step) && step.on("request"), step.did("hangUp")),
    "a rejected client is told so before the link closes": (step) =>
      implies(isNew(step) && step.on("hello"), ["welcome", "reject,hangUp"].includes(step.now.join())),
    "a connection that asked to pair is never served": ({ trace }) => !trace("handOver", "welcome").includes(","),
    "a rejected client is given the right reason": ({ event, did, argsOf }) =>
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
