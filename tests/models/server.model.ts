import { serverMachine } from "../../kits/servers/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const ORDERS = ["on start", "on restart", "on stop", "on shut-down"];
const wasEnding = ({ previous }: Step) => previous("process", "terminate", "on exited") === "terminate";
const wasRunning = (step: Step) => step.had("process") && !wasEnding(step);
const wasStopped = ({ had }: Step) => !had("process", "prepare");
const wasToRestart = (step: Step) =>
  wasEnding(step) && ["on start", "on restart"].includes(step.previous(...ORDERS) ?? "");

export default {
  machine: serverMachine,
  tasks: ["prepare"],
  resources: ["process"],
  outputs: { prepare: [{ script: "vite", env: {} }] },
  events: () => [
    ...["start", "restart", "stop", "shut-down", "began-listening"].map((type) => ({ type })),
    { type: "exited", text: "Ended with code 1", failed: true },
  ],
  shows: ({ context }) => context.ending,
  invariants: {
    "a run is prepared only when none is under way, so a second click starts no second copy": (step) =>
      step.did("prepare") ===
      ((step.on("start", "restart") && wasStopped(step)) || (step.on("exited") && wasToRestart(step))),
    "the next run is never prepared while the last one's process exists": ({ has }) =>
      !(has("prepare") && has("process")),
    "a process starts as it was prepared": ({ on, did, argsOf }) =>
      did("process") === on("prepare done") && implies(did("process"), argsOf("process").at(-1)?.script === "vite"),
    "a stop cancels a start that has no process yet": ({ on, has }) =>
      implies(on("stop", "shut-down"), !has("prepare")),
    "a running process is asked once to end, and only by a stop, a restart or the host's end": (step) =>
      step.did("terminate") === (step.on("stop", "restart", "shut-down") && wasRunning(step)),
    "a process that does not end in time is killed": ({ on, did, has }) =>
      implies(did("terminate"), has("after grace")) && did("kill") === on("after grace"),
    "a process is held until it has exited, and no longer": ({ on, had, has }) =>
      implies(had("process"), has("process") === !on("exited")),
    "a server is remembered for the next host once it listens": (step) =>
      step.did("remember") ===
      (step.on("began-listening") && wasRunning(step) && step.previous("process", "remember") === "process"),
    "a server that is stopped, or that ends by itself, is not started by the next host": (step) =>
      step.did("forget") ===
      ((step.on("stop") && (!wasEnding(step) || wasToRestart(step))) ||
        step.on("prepare failed") ||
        (step.on("exited") && wasRunning(step))),
    "an end that nobody asked for is shown with its cause": (step) =>
      implies(step.on("exited") && wasRunning(step), step.shown?.text === "Ended with code 1") &&
      implies(step.on("prepare failed"), step.shown?.failed === true),
    "a new run shows no earlier failure": ({ has, shown }) =>
      implies(has("prepare") || has("process"), shown === undefined),
  },
  alwaysReachable: {
    "a server can always be stopped": (now) => now.matches("stopped"),
    "a server can always be started": (now) => now.matches({ alive: { running: "listening" } }),
  },
} satisfies Model;
