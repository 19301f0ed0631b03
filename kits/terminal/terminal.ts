import { basename } from "node:path";
import { messageOf, Refusal, Statechart } from "tau/kit";
import { Feed, ProcessTag, serve, services } from "tau/kit/host";
import type { KitHost } from "../common/host-api.ts";
import { terminalMachine } from "./machine.ts";
import { type ScreenEvent, screenProtocol, type TerminalInfo } from "./protocol.ts";
import { type Launch, type Report, commandFor, shells } from "./shell-protocol.ts";

const MAX_TITLE_LENGTH = 80;
const REPORT_USE_MS = 200;
/** Few events are kept, since retained output makes the heap grow. A snapshot of the screen replaces the rest. */
const REPLAY_LENGTH = 4;

export interface Terminal {
  readonly served: ReturnType<typeof serve>;
  close(): void;
}

export type TerminalHost = Pick<KitHost, "peer" | "logged">;

export interface TerminalOwner {
  changed(changes: Partial<TerminalInfo>): void;
  closed(): void;
}

export function titleFor(launch: Launch): string {
  return (launch.run?.trim().split("\n")[0] || basename(commandFor(launch).shell, ".exe")).slice(0, MAX_TITLE_LENGTH);
}

/** Starts a shell in the worker, and acts as its proxy in the host. */
export function startTerminal(
  { peer, logged }: TerminalHost,
  id: string,
  launch: Launch,
  owner: TerminalOwner,
): Terminal {
  const tag = `${launch.env[ProcessTag.VARIABLE] ?? ""}${id}/`;
  const feed = new Feed<null, ScreenEvent>(() => null, REPLAY_LENGTH);
  const started = peer.ask(shells, "start", {
    id,
    launch: { ...launch, env: { ...launch.env, [ProcessTag.VARIABLE]: tag } },
  });
  /** A shell that does not start, or a worker that stops, ends the terminal by way of `follow`. */
  const onceStarted = (tell: () => unknown): void =>
    void Promise.allSettled([started])
      .then(([{ status }]) => status === "fulfilled" && tell())
      .catch(Refusal.ignore("disconnected"))
      .catch(logged("A terminal's shell could not be reached"));
  const actor = Statechart.createActorWith(terminalMachine, {
    hangUp: () => onceStarted(() => peer.ask(shells, "hang-up", { id })),
    showFailure: (failure) => owner.changed({ failure }),
    unlist() {
      owner.closed();
      feed.end(new Refusal("not-found", "The terminal has closed."));
    },
    killAll() {
      ProcessTag.kill(tag);
      onceStarted(() => peer.ask(shells, "forget", { id }));
    },
  }).start();

  const hear = (report: Report): void => {
    if (actor.getSnapshot().status !== "active") return;
    if (report.type === "exited") actor.send(report);
    else if (report.type !== "titled") feed.publish(report);
    else owner.changed({ title: report.title.slice(0, MAX_TITLE_LENGTH).trim() || titleFor(launch) });
  };
  const follow = async (): Promise<void> => {
    await started;
    for (let reports; (reports = await peer.ask(shells, "read", { id })).length > 0;) reports.forEach(hear);
  };
  onceStarted(() => peer.ask(shells, "hold", { id }));
  follow().catch((error: unknown) =>
    hear({ type: "exited", failure: `The terminal has stopped. ${messageOf(error)}` }),
  );

  let reportedAt = 0;
  /** So that Rewind does not take what the user saves here for an agent's work. */
  const reportUse = (isNew: boolean): void => {
    if (Date.now() - reportedAt < REPORT_USE_MS) return;
    reportedAt = Date.now();
    peer.send(services, "terminal-used", { cwd: launch.cwd, tag, at: reportedAt, isNew });
  };
  if (launch.run) reportUse(true);

  const served = serve(
    screenProtocol,
    {
      picture: () => started.then(() => peer.ask(shells, "picture", { id })),
      type(typed) {
        reportUse(false);
        onceStarted(() => peer.ask(shells, "type", { id, ...typed }));
      },
      lead: (view) => onceStarted(() => peer.ask(shells, "lead", { id, ...view })),
    },
    feed,
  );
  return { served, close: () => actor.send({ type: "close" }) };
}
