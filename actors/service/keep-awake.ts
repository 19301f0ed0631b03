import type { Actor } from "xstate";
import { createActorWith, type EffectsOf } from "../../machines/effects.ts";
import { awakeCommand, keepAwakeMachine } from "../../machines/service/keep-awake.ts";
import { onChildEnd } from "../system/child-end.ts";
import { realClock } from "../system/clock.ts";
import { spawnProgram } from "../system/programs.ts";

const STDERR_TAIL_LENGTH = 300;

/** `problem` hears why a hold has ended early, and `undefined` as the next one starts. */
export function keepAwake(problem: (reason: string | undefined) => void): Actor<typeof keepAwakeMachine> {
  const [file, ...args] = awakeCommand(process.platform, process.env);
  const hold: EffectsOf<typeof keepAwakeMachine>["hold"] = (report) => {
    problem(undefined);
    const child = spawnProgram(file, args, { stdio: ["pipe", "ignore", "pipe"] });
    let said = "";
    child.stderr.setEncoding("utf8").on("data", (text: string) => (said = (said + text).slice(-STDERR_TAIL_LENGTH)));
    child.stdin.on("error", () => {});
    child.on("error", () => report({ type: "lost", reason: `\`${file}\` is not installed.` }));
    onChildEnd(child, () => report({ type: "lost", reason: `\`${file}\` has ended. ${said}`.trim() }));
    return () => void child.stdin.end();
  };
  return createActorWith(keepAwakeMachine, { hold, report: problem }, { clock: realClock }).start();
}
