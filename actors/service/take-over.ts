import { createActorWith, type EffectsOf } from "../../machines/effects.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { type TakeOverEvent, type TakeOverLimits, takeOverMachine } from "../../machines/service/take-over.ts";
import type { CliContext } from "../cli/context.ts";
import { stopHost } from "../cli/stop-host.ts";
import { realClock } from "../system/clock.ts";
import { isWorking, readHostFile } from "../system/state-folder.ts";

const LIMITS: TakeOverLimits = { stops: 5, silences: 600 };

/** Makes this process the service's host. It takes the port of the host that it replaces, which open pages use. */
export function takeOver(context: CliContext): Promise<void> {
  const { paths } = context;
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  let port: number | undefined;
  const claim = async (): Promise<TakeOverEvent> => {
    if (await context.startHost({ port, safe: false, service: true })) return { type: "claimed" };
    const holder = readHostFile(paths);
    port = holder?.port ?? port;
    return { type: !holder ? "held.silent" : isWorking(paths) ? "held.working" : "held.idle" };
  };
  const effects: EffectsOf<typeof takeOverMachine> = {
    claim(report) {
      claim().then(report, (error: unknown) => report({ type: "broke", error }));
      return () => {};
    },
    async stopHolder() {
      if (!(await stopHost(context))) throw new Error("It does not answer.");
    },
    fail: ({ error }) => reject(error),
    giveUp: () =>
      reject(
        new Refusal(
          "busy",
          `Another Tau process is using ${paths.folder} and did not stop. Run \`tau quit\`, then try again.`,
        ),
      ),
  };
  createActorWith(takeOverMachine, effects, { input: LIMITS, clock: realClock })
    .start()
    .subscribe({ complete: resolve });
  return promise;
}
