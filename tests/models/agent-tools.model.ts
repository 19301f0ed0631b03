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
const TASKS = ["pause", "prepare", "change", "probe", "restore", "record", "release"];
const wasAsked = ({ count }: Step) =>
  count("on look", "survey") + count("on check", "survey") + count("on request", "survey") > 0;
/** The kind of job that was requested last, until that job gets its pause or its program is gone. */
const pendingRequest = ({ fold }: Step) =>
  fold<{ requested?: string; pausing?: string }>(
    {},
    {
      "on request": (state, { request }) => ({ ...state, requested: request.kind }),
      "on surveyed": (state, { survey }) => (survey.tools.length === 0 ? {} : state),
      pause: (state, { kind }) => ({ ...state, pausing: kind }),
      "pause done": (state) => (state.pausing === state.requested ? {} : state),
    },
  ).requested;

export default {
  machine: agentToolsMachine,
  create: createToolsActor,
  resources: ["survey"],
  tasks: TASKS,
  sentBy: { listed: "survey", surveyed: "survey" },
  abstract: ({ survey, requests, job: current, next }: Context) => [
    (survey as { name?: string } | undefined)?.name,
    requests,
    current?.kind,
    next !== undefined,
  ],
  events: (snapshot) => [
    ...["look", "check", "turn-ended"].map((type) => ({ type })),
    ...["update", "switch"].map((kind) => ({ type: "request", request: { tool: "a", kind } })),
    ...(snapshot.matches("surveying")
      ? [{ type: "listed", survey: SURVEYS[1] }, ...SURVEYS.map((survey) => ({ type: "surveyed", survey }))]
      : []),
  ],
  shows: (snapshot) => ({ ...snapshot.context, resting: snapshot.matches("resting") }),
  invariants: {
    "a program is changed only while its runtimes are paused": (step) =>
      implies(step.now.includes("change") || step.now.includes("restore"), isPaused(step)),
    "every pause is released before anything else begins": ({ has, trace }) =>
      implies(!has(...TASKS), !trace("pause", "release").endsWith("pause")),
    "a job begins only right after a survey in which none of its runtimes is working": (step) =>
      implies(began(step), step.event.type === "surveyed" && step.event.survey.working.length === 0),
    "a job runs only on request, unless it is a repair or an automatic update": (step) =>
      implies(
        began(step),
        jobKind(step) === pendingRequest(step) ||
          jobKind(step) === "repair" ||
          (jobKind(step) === "update" && step.event.survey?.automatic === true),
      ),
    "a job is stored before it changes anything": ({ now }) => now.includes("change") === now.includes("prepare done"),
    "a failed switch is rolled back, and so is a program that was left broken": (step) =>
      step.did("restore") === (step.on("probe failed") || (step.on("change failed") && jobKind(step) === "switch")),
    "a repair comes before any other job": (step) =>
      implies(began(step) && step.event.survey.repair !== undefined, jobKind(step) === "repair"),
    "every job that got its pause is logged": ({ now, trace }) =>
      implies(now.includes("release"), !trace("pause done", "record").endsWith("pause done")),
    "a request is shown as waiting until its job gets its pause or its program is gone": (step) =>
      step.shown.requests.map(({ kind }: { kind: string }) => kind).join() === (pendingRequest(step) ?? ""),
    "no timer runs while there is no source and no job": ({ event, on, did, has }) =>
      implies(
        on("surveyed") && event.survey.name === "none" && !did("survey"),
        !has("after due", "after retry", ...TASKS),
      ),
    "a look, a check or a request starts a survey at once, or after the work that is under way": (step) => {
      const { on, did, has } = step;
      return (
        implies(on("look", "check", "request"), did("survey") === !step.had("survey", ...TASKS)) &&
        implies(wasAsked(step), !did("pause") && has("survey", ...TASKS))
      );
    },
    "a survey queries every source exactly if a check was requested since the previous survey": ({
      did,
      trace,
      argsOf,
    }) => implies(did("survey"), argsOf("survey")[1] === trace("on check", "survey").endsWith("on check,survey")),
    "a survey is repeated at once only if that was asked for while it ran": ({ on, did, previous }) =>
      implies(on("surveyed") && did("survey"), previous("survey", "on look", "on check", "on request") !== "survey"),
    "it is shown as resting exactly while no survey or job runs": ({ shown, has }) =>
      shown.resting === !has("survey", ...TASKS),
    "what a survey finds is shown at once": ({ event, shown, on }) =>
      implies(on("listed", "surveyed"), shown.survey === event.survey),
    "a repair or an automatic update begins as soon as its runtimes are idle": ({ event, on, did, has }) =>
      implies(
        on("surveyed") && !did("survey") && event.survey.automatic === true,
        has(event.survey?.working.length > 0 ? "after retry" : "pause"),
      ),
    "a requested job begins when a survey finds it possible": (step) => {
      const { event, on, did, has } = step;
      return implies(
        on("surveyed") && !did("survey") && event.survey.name === "behind" && pendingRequest(step) !== undefined,
        has("pause") && jobKind(step) === pendingRequest(step),
      );
    },
    "with no job to run, the timer is set exactly if there is a source to query": ({ event, on, has }) =>
      implies(
        on("surveyed") && !has("survey", "pause", "after retry"),
        has("after due") === (event.survey?.dueAt !== undefined),
      ),
    "a new survey starts when a timer fires, or when a turn ends while a job is waiting": ({ on, did, had }) =>
      implies(on("after due", "after retry") || (on("turn-ended") && had("after retry")), did("survey")),
    "a job whose pause fails releases the runtimes and waits": ({ on, has, previous }) =>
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
  alwaysReachable: { "it can always become idle": (now) => now.matches({ resting: "scheduled" }) },
} satisfies Model;
