import { depthOf, mobileShellMachine } from "../../machines/mobile/shell.ts";
import { implies, type Model, type Step } from "./model.ts";

const routeAt = (address: string, pin: string) => ({ kind: "direct", places: [{ url: address, ca: false }], pin });
const DESK = { id: "desk", name: "Desk", route: routeAt("https://one", "key"), token: "old" };
const GRANTED = { id: "new", name: "New", route: routeAt("https://two", "other"), token: "new" };
const MOVED = { id: "desk", name: "Desk", route: routeAt("https://three", "key") };
const IMPOSTOR = { ...MOVED, route: routeAt("https://three", "forged") };

const SCREENS: Record<string, string> = { listing: "list", askingToRemove: "question", unreadable: "failure" };
const was = ({ wasShown }: Step, screen: string) => wasShown?.screen === screen;
const FAILURES = ["load failed", "forget failed", "scan failed", "save failed"];

/** How far the latest pairing has got. */
const progress = ({ fold }: Step) =>
  fold({} as { digits?: string; confirmed?: boolean; granted?: boolean }, {
    pair: () => ({}),
    "on digits": (now, { digits, mustConfirm }) => (now.digits ? now : { digits, confirmed: !mustConfirm }),
    "on confirm": (now) => (now.digits ? { ...now, confirmed: true } : now),
    "on granted": (now) => (now.digits ? { ...now, granted: true } : now),
  });

export default {
  machine: mobileShellMachine,
  tasks: ["load", "save", "forget", "scan"],
  resources: ["browse", "pair"],
  outputs: { load: [{ hosts: [DESK] }, { hosts: [DESK], last: DESK }], scan: [null, "a link"] },
  sentBy: { found: "browse", digits: "pair", granted: "pair", failed: "pair" },
  events: () => [
    ...["add", "scan", "confirm", "back", "retry"].map((type) => ({ type })),
    { type: "open", host: DESK },
    { type: "remove", host: DESK },
    { type: "enter", text: "an address" },
    { type: "choose", host: MOVED },
    { type: "choose", host: IMPOSTOR },
    { type: "found", hosts: [MOVED] },
    { type: "digits", digits: "123456", mustConfirm: true },
    { type: "digits", digits: "123456", mustConfirm: false },
    { type: "granted", host: GRANTED },
    { type: "failed", problem: "It was denied." },
  ],
  shows: (snapshot) => ({ ...snapshot.context, screen: SCREENS[snapshot.value], depth: depthOf(snapshot) }),
  abstract: ({ problem, host, digits, nearby }: any) => [problem, host?.token, digits, nearby?.length],
  invariants: {
    "a new host is saved as soon as it has allowed the device and the digits are trusted, and never before": (step) =>
      implies(step.had("pair"), step.did("save") === Boolean(progress(step).granted && progress(step).confirmed)) &&
      implies(step.had("pair") && step.did("save"), step.argsOf("save")[0] === GRANTED),
    "a pairing shows its own digits, and ends only when it is saved, cancelled or fails": (step) =>
      implies(step.has("pair"), step.shown.digits === progress(step).digits) &&
      implies(step.had("pair") && !step.did("save"), step.has("browse") === step.on("back", "failed")),
    "a pairing starts only with what the user has just scanned, typed or chosen": (step) => {
      const { event, on, had, did, argsOf } = step;
      const offer =
        (had("browse") && on("enter") && { typed: event.text }) ||
        (had("browse") && on("choose") && event.host === IMPOSTOR && { nearby: IMPOSTOR }) ||
        (on("scan done") && event.output !== null && { scanned: "a link" });
      return offer
        ? did("pair") && JSON.stringify(argsOf("pair").at(-1)) === JSON.stringify({ offer, hosts: [DESK] })
        : !did("pair");
    },
    "a nearby host with a saved key keeps its token and gains the address": ({ event, had, did, argsOf }) =>
      implies(
        had("browse") && event.host === MOVED,
        did("save") && argsOf("save")[0].token === "old" && argsOf("save")[0].route.places.length === 2,
      ),
    "a host is opened when it was open last, is tapped or has been saved": (step) => {
      const { event, on, did, argsOf, ended } = step;
      const host = (on("load done") && event.output.last) || (on("open") && was(step, "list") && DESK);
      const expected = host || (on("save done") && argsOf("save")[0]);
      return expected ? did("open") && ended && argsOf("open")[0] === expected : !did("open");
    },
    "a host is removed only after a yes, and the list is then read again": (step) =>
      implies(was(step, "list"), (step.shown.screen === "question") === step.on("remove")) &&
      step.did("forget") === (was(step, "question") && step.on("confirm")) &&
      implies(step.did("forget"), step.argsOf("forget")[0] === DESK) &&
      step.did("load") === (step.on("init", "forget done") || (was(step, "failure") && step.on("retry"))),
    "the list shows what was loaded": ({ on, event, shown }) =>
      implies(on("load done") && !event.output.last, shown.screen === "list" && shown.hosts === event.output?.hosts),
    "the network is searched, and the camera opened, only when the user asks": (step) =>
      implies(was(step, "list"), step.did("browse") === step.on("add")) &&
      step.did("scan") === (step.had("browse") && step.on("scan")) &&
      implies(step.on("scan done") && step.event.output === null, step.has("browse")),
    "each search starts with no hosts, and shows those that it finds": ({ did, on, had, shown, event }) =>
      implies(did("browse"), shown.nearby?.length === 0) &&
      implies(had("browse") && on("found"), shown.nearby === event.hosts),
    "a failure is shown where the user can try again, until the user moves on": (step) => {
      const { on, had, has, shown, wasShown } = step;
      const hasFailed = on(...FAILURES) || (on("failed") && had("pair"));
      const hasStayed = shown.screen ? shown.screen === wasShown?.screen : had("browse") && has("browse");
      return (
        Boolean(shown.problem) === (hasFailed || Boolean(hasStayed && wasShown.problem)) &&
        implies(on("load failed"), shown.screen === "failure") &&
        implies(on("forget failed"), shown.screen === "list") &&
        implies(on("scan failed", "save failed"), has("browse"))
      );
    },
    "back steps out one level, as far as the list": ({ on, shown, wasShown }) =>
      implies(
        on("back") && wasShown.depth > 0,
        shown.depth === wasShown.depth - 1 && (shown.depth > 0 || shown.screen === "list"),
      ),
  },
  alwaysReachable: { "a host can always be opened": (snapshot) => snapshot.status === "done" },
} satisfies Model;
