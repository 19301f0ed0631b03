// Which screen a call may use, and how each kind is opened.
import { Approval, Refusal, Statechart } from "tau/kit";
import { findProgram, services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import type { Call } from "../common/host-api.ts";
import type { OpenScreen } from "./driver.ts";
import { startDisplay } from "./private-display.ts";
import type { ScreenKind } from "./protocol.ts";
import { whatIsMissing } from "./requirements.ts";
import { X11Driver } from "./x11-driver.ts";

export function kindFor({ access }: Call, usesRealScreen: boolean): ScreenKind {
  if (!usesRealScreen) return access === "sandbox" ? "sandboxed" : "private";
  if (access !== "sandbox" && access !== "read-only") return "real";
  const state = access === "sandbox" ? "runs in the sandbox" : "is read-only";
  throw new Refusal("failed", `This thread ${state}, so it cannot see or use the user's screen.`);
}

/** No rule can give this answer, and no access level skips the question. */
async function confirm({ ask }: Call, title: string, message: string): Promise<void> {
  const refusal = Approval.refusalIn(await ask({ kind: "confirm", approval: true, takesReason: true, title, message }));
  if (refusal !== undefined) throw new Error(refusal);
}

export const askForRealScreen = (call: Call): Promise<void> =>
  confirm(
    call,
    "Let this thread see and use your screen?",
    "The agent will move your pointer and type in any program, and screenshots of everything on your screen will go to its model. This lasts until you stop it or it has been idle for a while.",
  );

export const askForOpenPrograms = (call: Call): Promise<void> =>
  confirm(
    call,
    "Let this thread use the programs on its display?",
    "They were started under another access level. They run with your full permissions, and the agent's own rules do not apply to what it does in them.",
  );

export type Opener = (cleanUp: AsyncDisposableStack, ended: () => void) => Promise<OpenScreen>;

/** Checks that this kind of screen can be opened for the call, and returns the function that opens it. */
export async function openerFor(peer: Peer, kind: ScreenKind, { thread, cwd }: Call): Promise<Opener> {
  const env = await peer.ask(services, "environment", {});
  const missing = whatIsMissing(process.platform, kind === "real", env);
  if (missing) throw new Refusal("not-found", missing);
  // Programs on the real screen stay when the agent is done, because the user may go on working in them.
  const real = { variables: {}, wrapper: [] };
  if (process.platform === "darwin")
    return async (cleanUp, ended) => {
      const { CuaDriver } = await import("./cua-driver.ts");
      const program = Statechart.required(findProgram("cua-driver", env));
      return { ...real, driver: await CuaDriver.start(program, env, cleanUp, ended) };
    };
  if (kind === "real")
    return async () => {
      const driver = new X11Driver({ env, wrapper: [] });
      // This fails, with the cause, if the X server does not admit Tau.
      await driver.windows(new AbortController().signal);
      return { ...real, driver };
    };

  const { state } = await peer.ask(services, "folders", {});
  const sandbox = kind === "sandboxed" ? await peer.ask(services, "sandbox", { cwd, thread }) : undefined;
  if (kind === "sandboxed" && !sandbox)
    throw new Refusal("failed", "The thread's access level has changed. Try again in the next turn.");
  return (cleanUp, ended) => startDisplay({ env, state, wrapper: sandbox ? [sandbox] : [], cleanUp, ended });
}
