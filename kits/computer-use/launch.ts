import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "tau/kit";
import { findProgram, services, spawnProgram } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import type { Call } from "../common/host-api.ts";
import type { OpenScreen } from "./driver.ts";

const WINDOW_DEADLINE_MS = 30_000;
/** A command may leave its program in the background, and end before that has a window. */
const AFTER_EXIT_MS = 3000;
const POLL_MS = 150;
const KEPT_OUTPUT_LENGTH = 2000;

/** Starts the command on that screen, and waits for its window. Returns what happened, in words for the agent. */
export async function launch(
  peer: Peer,
  screen: OpenScreen,
  call: Call<{ command: string }>,
  signal: AbortSignal,
): Promise<string> {
  const { cwd, thread, input } = call;
  const { driver, variables, wrapper } = screen;
  const [inFolder, before] = await Promise.all([
    peer.ask(services, "environment", { cwd, thread }),
    driver.windows(signal),
  ]);
  signal.throwIfAborted();
  const env = { ...inFolder, ...variables };
  const [program, ...args] = [...wrapper, findProgram("bash", env) ?? "sh", "-c", input.command];
  const child = spawnProgram(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"], detached: true });
  let output = "";
  let failure: string | undefined;
  let deadline = Date.now() + WINDOW_DEADLINE_MS;
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding("utf8").on("data", (text: string) => (output = (output + text).slice(-KEPT_OUTPUT_LENGTH)));
  child.on("error", ({ message }) => (failure = `could not be started in ${cwd} (${message})`));
  child.on("exit", (code, killedBy) => {
    if (code === 0) deadline = Math.min(deadline, Date.now() + AFTER_EXIT_MS);
    else failure = `ended with ${killedBy ?? `code ${code}`}`;
  });
  const withOutput = (text: string): string => `${text}\n${output.toWellFormed()}`.trim();

  while (Date.now() < deadline) {
    await sleep(POLL_MS, undefined, { signal });
    const opened = (await driver.windows(signal)).find(({ id }) => !before.some((known) => known.id === id));
    if (failure) throw new Refusal("failed", withOutput(`The command ${failure}.`));
    if (opened) return `It has opened the window ${opened.id}, ${JSON.stringify(opened.title.slice(0, 200))}.`;
  }
  return withOutput(
    `The command ${child.exitCode === 0 ? "has finished" : "is running"}, and has opened no new window so far.`,
  );
}
