// The steps of a job, and its entry in the log.
import { messageOf, modelsOf } from "tau/kit";
import { services } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import type { JobEffects } from "./actor.ts";
import { type Install, installsOf } from "./installs.ts";
import type { Command, Job } from "./job.ts";
import type { Memory } from "./memory.ts";
import type { Activity } from "./protocol.ts";
import { run, versionOf } from "./run.ts";

const COMMAND_LIMIT_MS = 15 * 60_000;
const MAX_OUTPUT = 3000;
const MAX_ENTRIES = 30;

/** What has happened in the job under way. */
interface Notes {
  readonly shell: NodeJS.ProcessEnv;
  readonly commands: string[][];
  readonly output: string[];
  failed?: boolean;
  restored?: boolean;
}

function outcomeOf({ kind, from }: Job, { failed, restored }: Notes, left: string | undefined): Activity["outcome"] {
  if (left === undefined) return "failed";
  if (failed) return restored ? "restored" : "failed";
  return kind === "update" && left === from ? "unchanged" : "done";
}

export function stepsOf(peer: Peer, memory: Memory): JobEffects {
  let notes: Notes = { shell: {}, commands: [], output: [] };

  const fail = (why: string): never => {
    notes.failed = true;
    notes.output.push(why);
    throw new Error(why);
  };
  const perform = async (command: Command): Promise<string | undefined> => {
    notes.commands.push(command.argv);
    const { stdout, stderr, failure } = await run(command, notes.shell, COMMAND_LIMIT_MS);
    // If an update succeeds but changes nothing, its output says why.
    if (failure || !notes.failed) notes.output.push((stdout + stderr).trim().slice(-MAX_OUTPUT));
    return failure;
  };
  const performAll = async (commands: readonly Command[]): Promise<void> => {
    for (const command of commands) {
      const failure = await perform(command);
      if (failure) fail(failure);
    }
  };
  const installed = async ({ tool }: Job): Promise<(Install & { version?: string }) | undefined> => {
    const found = installsOf(await peer.ask(services, "programs", {})).find(({ runtimes }) => runtimes.includes(tool));
    return found && { ...found, version: await versionOf(found.executable, notes.shell) };
  };
  const setPaused = async ({ runtimes }: Job, paused: boolean): Promise<void> => {
    for (const runtime of runtimes) await peer.ask(services, "pause-runtime", { runtime, paused });
  };

  return {
    async pause(job) {
      notes = { shell: await peer.ask(services, "environment", {}), commands: [], output: [] };
      await setPaused(job, true);
    },
    async prepare(job) {
      await memory.set({ underWay: job }).catch((error: unknown) => fail(messageOf(error)));
      await performAll(job.prepare);
    },
    async change(job) {
      await performAll(job.change);
      if (job.kind !== "switch") return;
      const now = await installed(job);
      if (now?.source?.kind !== "npm" || !job.runtimes.every((id) => now.runtimes.includes(id)))
        fail(`${job.label} would not use npm's copy. Put npm's bin folder on your PATH, and name no other executable.`);
      if (!now?.version) fail(`npm's copy of ${job.label} does not start.`);
    },
    async probe(job) {
      if (!(await installed(job))?.version) throw new Error(`${job.label} does not start.`);
    },
    async restore({ restore }) {
      // The last one brings the program back, whatever became of those before it.
      for (const command of restore.slice(0, -1)) await perform(command);
      await performAll(restore.slice(-1));
      notes.restored = true;
    },
    async record(job) {
      const { tool, label, kind, automatic, from } = job;
      const left = (await installed(job).catch(() => undefined))?.version;
      const outcome = outcomeOf(job, notes, left);
      const said = notes.output.filter(Boolean).join("\n");
      const output = outcome === "done" ? undefined : said || undefined;
      const entry = { at: Date.now(), label, kind, automatic, outcome, from, left, commands: notes.commands, output };
      const log = [entry, ...memory.now.log].slice(0, MAX_ENTRIES);
      await memory.learn(tool, { stamp: undefined, tried: true }, { log, underWay: undefined });
    },
    async release(job) {
      await setPaused(job, false);
      // The runtimes are asked only now, since asking starts the program.
      if (notes.commands.length > 0) for (const id of job.runtimes) peer.send(modelsOf(id), "refresh", { force: true });
    },
  };
}
