import { isOlder } from "tau/kit";
import { services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import { isHomebrew, switchOf, updateOf } from "./commands.ts";
import { type Install, installsOf } from "./installs.ts";
import { CHECK_EVERY_MS, type Survey, type Tool } from "./machine.ts";
import type { Known, Memory } from "./memory.ts";
import { canUpdate, isBehind } from "./protocol.ts";
import { releasesOf } from "./releases.ts";
import { versionOf } from "./run.ts";

/** The variable that keeps Tau from changing any program. */
export function forbiddenBy(variables: NodeJS.ProcessEnv): string | undefined {
  if (variables.TAU_OFFLINE === "1") return "TAU_OFFLINE";
  if (variables.TAU_NO_RUNTIME_UPDATES === "1") return "TAU_NO_RUNTIME_UPDATES";
  return variables.TAU_RUNTIME_UPDATE_COMMAND ? "TAU_RUNTIME_UPDATE_COMMAND" : undefined;
}

/** A check that seems to be in the future was made before the clock was set back. */
export function dueAt({ checkedAt }: Known, now: number): number {
  return checkedAt === undefined || checkedAt > now ? now : checkedAt + CHECK_EVERY_MS;
}

function toolOf({ id, label, runtimes, executable, source }: Install, known: Known, path: string): Tool {
  const found = { id, label, runtimes, executable };
  if (!source) return { status: found, outdated: false };
  const { version, newest, npm, problem, tried } = known;
  const update = updateOf(source, path);
  const isNpmAhead = npm && newest && isOlder(newest, npm.version) && isBehind({ version, newest: npm.version });
  const steps = isNpmAhead && isHomebrew(source) ? switchOf(source, npm, path) : undefined;
  const toNpm = steps && npm && { version: npm.version, commands: steps.change.map(({ argv }) => argv) };
  const status = { ...found, source: source.kind, command: update.argv, version, newest, problem, toNpm };
  if (forbiddenBy(process.env)) return { status, outdated: false };
  const about = { tool: id, label, runtimes, automatic: false, from: version };
  return {
    status,
    outdated: isBehind(status) && !tried,
    update: canUpdate(status)
      ? { ...about, kind: "update", prepare: [], change: [update], restore: [update] }
      : undefined,
    switch: steps && { ...about, kind: "switch", ...steps },
  };
}

/** `listed` is called with what is known before the sources are queried, which can take a minute. */
export async function survey(
  peer: Peer,
  memory: Memory,
  forced: boolean,
  listed: (survey: Survey) => void,
): Promise<Survey> {
  const [programs, shell] = await Promise.all([
    peer.ask(services, "programs", {}),
    peer.ask(services, "environment", {}),
  ]);
  const installs = installsOf(programs);
  const sourced = installs.flatMap(({ source, ...rest }) => (source ? { ...rest, source } : []));
  const checked = process.env.TAU_OFFLINE === "1" ? [] : sourced;

  const summary = async (): Promise<Survey> => {
    // Read without a project, so that no project can override it.
    const { automatic } = await peer.ask(services, "settings", {});
    const { underWay } = memory.now;
    const dueTimes = checked.map(({ id }) => dueAt(memory.of(id), Date.now()));
    return {
      tools: installs.map((install) => toolOf(install, memory.of(install.id), shell.PATH ?? "")),
      working: programs.filter(({ working }) => working).map(({ id }) => id),
      automatic: automatic === undefined ? undefined : automatic === true,
      repair: underWay && !forbiddenBy(process.env) ? { ...underWay, kind: "repair" } : undefined,
      dueAt: dueTimes.length > 0 ? Math.min(...dueTimes) : undefined,
    };
  };

  await Promise.all(
    sourced.map(async ({ id, executable, stamp, source }) => {
      const known = memory.of(id);
      if (known.stamp === stamp && known.version && !forced) return;
      const ofOtherSource = { newest: undefined, npm: undefined, problem: undefined, checkedAt: undefined };
      const facts = { stamp, source: source.kind, version: await versionOf(executable, shell) };
      await memory.learn(id, known.source === source.kind ? facts : { ...ofOtherSource, ...facts });
    }),
  );
  const now = Date.now();
  const due = checked.filter(({ id }) => forced || dueAt(memory.of(id), now) <= now);
  if (due.length > 0) listed(await summary());
  await Promise.all(
    due.map(async ({ id, source, npm }) => {
      const releases = await releasesOf(source, npm, shell);
      // A source that did not answer would not deliver an update either.
      const tried = releases.problem !== undefined;
      await memory.learn(id, { problem: undefined, ...releases, checkedAt: Date.now(), tried });
    }),
  );
  return summary();
}
