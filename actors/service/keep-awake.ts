import { type Actor, createActor, fromCallback } from "xstate";
import type { Clock } from "../../machines/protocol/clock.ts";
import { awakeCommand, type KeepAwakeEvent, keepAwakeMachine } from "../../machines/service/keep-awake.ts";
import { onChildEnd } from "../system/child-end.ts";
import { realClock } from "../system/clock.ts";
import { spawnProgram } from "../system/programs.ts";

const STDERR_TAIL_LENGTH = 300;

export interface KeepAwakeEffects {
  hold(report: (event: KeepAwakeEvent) => void): () => void;
  report(reason: string): void;
}

export function createKeepAwakeActor(effects: KeepAwakeEffects, clock: Clock): Actor<typeof keepAwakeMachine> {
  const machine = keepAwakeMachine.provide({
    actions: { report: (_, { reason }) => effects.report(reason) },
    actors: { hold: fromCallback(({ sendBack }) => effects.hold(sendBack)) },
  });
  return createActor(machine, { clock });
}

/** `problem` hears why a hold has ended early, and `undefined` as the next one starts. */
export function keepAwake(problem: (reason: string | undefined) => void): Actor<typeof keepAwakeMachine> {
  const [file, ...args] = awakeCommand(process.platform, process.env);
  const hold: KeepAwakeEffects["hold"] = (report) => {
    problem(undefined);
    const child = spawnProgram(file, args, { stdio: ["pipe", "ignore", "pipe"] });
    let said = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => (said = (said + text).slice(-STDERR_TAIL_LENGTH)));
    child.stdin.on("error", () => {});
    child.on("error", () => report({ type: "lost", reason: `\`${file}\` is not installed.` }));
    onChildEnd(child, () => report({ type: "lost", reason: `\`${file}\` has ended. ${said}`.trim() }));
    return () => void child.stdin.end();
  };
  return createKeepAwakeActor({ hold, report: problem }, realClock).start();
}
