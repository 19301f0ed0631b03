import { createToolsActor } from "../../kits/agent-tools/actor.ts";
import { agentToolsMachine, type Context } from "../../kits/agent-tools/machine.ts";
import { implies, type Model, type Step } from "./model.ts";

const job = (kind: string) => ({ kind, tool: "a", runtimes: ["a", "a-second"], automatic: false });
const tools = [{ status: { id: "a" }, outdated: true, update: job("update"), switch: job("switch") }];
const SURVEYS = [
  { name: "none", tools: [], working: [] },
  { name: "behind", tools, working: [], dueAt: 1 },
  { name: "automatic", tools, working: [], dueAt: 1, automatic: true },
  { name: "working", tools, working: ["a-second"], dueAt: 1, automatic: true },
  { name: "cut short", tools, working: [], automatic: true, repair: job("repair") },
];

const began = ({ now }: Step) => now.includes("pause");
const isPaused = ({ trace }: Step) => trace("pause done", "release").endsWith("pause done");
const endsOf = (...tasks: string[]) => tasks.flatMap((task) => [`${task} done`, `${task} failed`]);
const jobKind = ({ argsOf }: Step) => argsOf("pause")[0]?.kind;
const isBusy = ({ had }: Step) => had("survey", "pause", "prepare", "change", "probe", "restore", "record", "release");
const wasAsked = ({ count }: Step) =>
  count("on look", "survey") + count("on check", "survey") + count("on request", "survey") > 0;

export default {
  machine: agentToolsMachine,
  create: createToolsActor,
  resources: ["survey"],
  tasks: ["pause", "prepare", "change", "probe", "restore", "record", "release"],
  sentBy: { listed: "survey", surveyed: "survey" },
  abstract: ({ survey, requests, job: current, next }: Context) => [
    (survey as { name?: string } | undefined)?.name,
    requests,
    current?.kind,
    next !== undefined,
  ],
  events: (snapshot) => [
    ...["look", "check", "turn.ended"].map((type) => ({ type })),
    ...["update", "switch"].map((kind) => ({ type: "request", request: { tool: "a", kind } })),
    ...(snapshot.matches("surveying")
      ? [{ type: "listed", survey: SURVEYS[1] }, ...SURVEYS.map((survey) => ({ type: "surveyed", survey }))]
      : []),
  ],
  invariants: {
    "a program is changed only while its runtimes are paused": (step) =>
      implies(step.now.includes("change") || step.now.includes("restore"), isPaused(step)),
    "every pause is released before anything else begins": ({ after, trace }) =>
      implies(after.matches("resting") || after.matches("surveying"), !trace("pause", "release").endsWith("pause")),
    "a job begins on a fresh survey, in which none of its runtimes works": (step) =>
      implies(began(step), step.event.type === "surveyed" && step.event.survey.working.length === 0),
    "without the setting, an update runs only on request, and a switch always does": (step) => {
      const { job: current, survey } = step.after.context;
      const wasAsked = step.before.context.requests.some(({ kind }: { kind: string }) => kind === current?.kind);
      const needsNoRequest = current?.kind === "repair" || (current?.kind === "update" && survey.automatic === true);
      return implies(began(step), wasAsked || needsNoRequest);
    },
    "a job is stored before it changes anything": ({ now }) => now.includes("change") === now.includes("prepare done"),
    "a failed switch is rolled back, and so is a program that was left broken": ({ before, now }) =>
      now.includes("restore") ===
      (now.includes("probe failed") || (now.includes("change failed") && before.context.job.kind === "switch")),
    "a repair comes before any other job": (step) =>
      implies(began(step) && step.event.survey.repair !== undefined, step.after.context.job?.kind === "repair"),
    "every job that got its pause is logged": ({ now, trace }) =>
      implies(now.includes("release"), !trace("pause done", "record").endsWith("pause done")),
    "a request outlasts a turn that began first": ({ before, after, now }) =>
      implies(now.includes("pause failed"), after.context.requests === before.context.requests),
    "no timer runs while there is no source and no job": ({ event, after, on, did }) =>
      implies(on("surveyed") && event.survey.name === "none" && !did("survey"), after.matches({ resting: "dormant" })),
    "a look, a check or a request starts a survey at once, or after the work that is under way": (step) => {
      const { on, did, has } = step;
      return (
        implies(on("look", "check", "request"), did("survey") === !isBusy(step)) &&
        implies(
          wasAsked(step),
          !did("pause") && has("survey", "pause", "prepare", "change", "probe", "restore", "record", "release"),
        )
      );
    },
    "a survey asks every source exactly when a check was requested since the last one": ({ did, trace, argsOf }) =>
      implies(did("survey"), argsOf("survey")[1] === trace("on check", "survey").endsWith("on check,survey")),
    "a survey is repeated at once only if that was asked for while it ran": ({ on, did, previous }) =>
      implies(on("surveyed") && did("survey"), previous("survey", "on look", "on check", "on request") !== "survey"),
    "what a survey finds is shown at once": ({ event, after, on }) =>
      implies(on("listed", "surveyed"), after.context.survey === event.survey),
    "a repair or an automatic update begins as soon as its runtimes are idle": ({ event, on, did, has }) =>
      implies(
        on("surveyed") && !did("survey") && event.survey.automatic === true,
        has(event.survey?.working.length > 0 ? "after retry" : "pause"),
      ),
    "a requested job begins when a survey finds it possible": (step) => {
      const { event, on, did, has, previous, argsOf } = step;
      return implies(
        on("surveyed") &&
          !did("survey") &&
          event.survey.name === "behind" &&
          previous("on request", "on surveyed", "pause done") === "on request",
        has("pause") && jobKind(step) === argsOf("on request")[0]?.request.kind,
      );
    },
    "a request is carried out once, and is dropped when its program is gone": ({ event, after, on, did, latest }) =>
      implies(did("pause") && event.survey.name === "behind", latest("on request", "prepare") === "on request") &&
      implies(on("surveyed") && event.survey.name === "none", after.context.requests.length === 0),
    "with nothing to do, a timer runs exactly if there is a source to ask": ({ event, on, has }) =>
      implies(
        on("surveyed") && !has("survey", "pause", "after retry"),
        has("after due") === (event.survey?.dueAt !== undefined),
      ),
    "a waiting job is looked at again when a turn ends or its timer fires": ({ on, did, had }) =>
      implies(on("after due", "after retry") || (on("turn.ended") && had("after retry")), did("survey")),
    "a job whose pause fails lets the runtimes go and waits": ({ on, has, previous }) =>
      implies(on("pause failed"), has("release")) &&
      implies(
        on(...endsOf("release")) && previous(...endsOf("pause")) === "pause failed",
        previous("pause", "on look", "on check", "on request") === "pause" ? has("after retry") : has("survey"),
      ),
    "a paused job begins with a probe if it is a repair, and otherwise by being stored": (step) =>
      implies(step.on("pause done"), step.has(jobKind(step) === "repair" ? "probe" : "prepare")),
    "a job is logged when its last step ends": (step) =>
      step.did("record") ===
      (step.on("prepare failed", "change done", "probe done", ...endsOf("restore")) ||
        (step.on("change failed") && jobKind(step) !== "switch")),
    "a logged job releases its runtimes, and the programs are surveyed again": ({ on, has, previous }) =>
      implies(on(...endsOf("record")), has("release")) &&
      implies(on(...endsOf("release")) && previous(...endsOf("pause")) === "pause done", has("survey")),
  },
  alwaysReachable: { "it can always come to rest": (now) => now.matches({ resting: "scheduled" }) },
} satisfies Model;
