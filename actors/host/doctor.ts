import { doctorProtocol, type Finding } from "../../machines/protocol/host.ts";
import { messageOf } from "../../machines/protocol/refusal.ts";
import { runProgram } from "../system/run-process.ts";
import type { StatePaths } from "../system/state-folder.ts";
import { watchLimit } from "../system/watchers.ts";
import type { RuntimeList } from "./agents/runtimes.ts";
import { Config } from "./config/config.ts";
import type { Kits } from "./platform/kits.ts";
import { backupsOf } from "./store/backup-files.ts";
import type { StoreKeeper } from "./store/keeper.ts";
import { setAsideStores } from "./store/repair/repair.ts";
import { consequencesOf, repairsIn } from "./store/repair/report.ts";
import { ThreadTable } from "./store/thread-table.ts";
import type { HostDependencies } from "./thread/dependencies.ts";
import type { Index } from "./threads-actor.ts";

export interface DoctorOptions {
  readonly world: HostDependencies;
  readonly runtimes: RuntimeList;
  readonly paths: StatePaths;
  readonly config: Config;
  readonly index: Index;
  readonly kits: Kits;
  readonly keeper: StoreKeeper;
  readonly shell: Promise<{ env: NodeJS.ProcessEnv; problem?: string }>;
}

const KIT_DOCTOR = { path: "actor/doctor", protocol: doctorProtocol };
const KIT_DEADLINE_MS = 120_000;

type Verdict = Omit<Finding, "subject">;
type Check = (options: DoctorOptions, cwd: string) => Promise<Verdict[]> | Verdict[];

const orOk = (faults: Verdict[], text: string): Verdict[] => (faults.length > 0 ? faults : [{ level: "ok", text }]);

const CHECKS: Record<string, Check> = {
  Node: () => [{ level: "ok", text: process.version }],

  async Shell({ shell }) {
    const { problem } = await shell;
    const remedy = "Agents run without your shell's variables. Fix its startup files, then run `tau quit`.";
    return orOk(
      problem ? [{ level: "warning", text: problem, remedy }] : [],
      "the login shell's environment is in use",
    );
  },

  async Git({ shell }) {
    const { stdout, failure } = await runProgram(["git", "--version"], { env: (await shell).env, deadlineMs: 10_000 });
    const remedy = "Install Git, and put it on your login shell's PATH.";
    return [failure ? { level: "fault", text: "`git` does not run", remedy } : { level: "ok", text: stdout.trim() }];
  },

  Watchers({ paths }) {
    const limit = watchLimit(paths.hostFile);
    if (limit === undefined) return [];
    const raise =
      process.platform === "linux"
        ? "Raise `fs.inotify.max_user_watches` and `fs.inotify.max_user_instances` with `sysctl`"
        : "Raise the limit on open files";
    const text = `the system has no file watches left, so Tau polls and sees changes later (${limit})`;
    return [
      {
        level: "warning",
        text,
        remedy: `${raise}, or close a program that watches many files. Then run \`tau quit\`.`,
      },
    ];
  },

  Config({ config }, cwd) {
    // The files are read again, since the host may not be watching them.
    const files = new Config({ ...config.options, lastGood: undefined })
      .levels(cwd, "tau")
      .files.filter(({ exists }) => exists);
    const faults = files.flatMap(({ path, problems }) =>
      problems.map((problem): Verdict => ({
        level: "fault",
        text: `${path}: ${problem}`,
        remedy: config.watching ? "Fix the file. Tau reloads it automatically." : "Edit the file, then enter /reload.",
      })),
    );
    return orOk(faults, files.map(({ path }) => path).join(", ") || "no config file; the defaults apply");
  },

  async Kits({ kits }, cwd) {
    // A linked kit is read again, since the host may not be watching it.
    const linked = kits.list.kits.filter(({ origin }) => origin === "linked").map(({ folder }) => folder);
    await kits.rescan((folder) => linked.includes(folder) || kits.list.unusable.some((kit) => kit.folder === folder));
    await kits.in(cwd);
    const { kits: listed, unusable } = kits.list;
    const faults = [
      ...listed
        .filter(({ status }) => status === "failed")
        .map(({ manifest: { id }, problem }): Verdict => ({
          level: "fault",
          text: `${id} has stopped. ${problem}`,
          remedy: `Fix it and enter /reload, or run \`tau kit off ${id}\`.`,
        })),
      ...listed
        .filter(({ changed }) => changed)
        .map(({ manifest: { id } }): Verdict => ({
          level: "warning",
          text: `${id} has changed since you allowed it, and does not run.`,
          remedy: `Run \`tau kit grant ${id}\`.`,
        })),
      ...unusable.map(({ id, folder, problem }): Verdict => ({
        // One with an id has been installed, so the user expects it to run.
        level: id === undefined ? "warning" : "fault",
        text: `${folder}: ${problem}`,
        remedy: "Fix or remove that folder.",
      })),
    ];
    return orOk(faults, `${listed.filter(({ status }) => status === "on").length} of ${listed.length} are on`);
  },

  async Store({ world: { database }, paths, keeper }) {
    const damage = await keeper.check();
    if (damage !== undefined) {
      const remedy = "Tau restarts and repairs it once no turn is running. Then run `tau doctor` again.";
      return [{ level: "fault", text: `${paths.store} is damaged: ${damage}`, remedy }];
    }
    const [backup] = backupsOf(paths.store);
    const backedUp = backup ? `last backed up ${new Date(backup.at).toLocaleString()}` : "not backed up yet";
    const repairs = repairsIn(database).read() ?? [];
    const setAside = setAsideStores(paths.store).map((path): Verdict => {
      const repair = repairs.find((done) => done.setAside === path);
      const outcome = repair ? consequencesOf(repair, database) : ["It may contain queued prompts and transcripts."];
      return {
        level: "warning",
        text: [`a damaged database was moved to ${path}.`, ...outcome].join(" "),
        remedy: "Delete that file when you no longer need it, which also clears this warning.",
      };
    });
    return [{ level: "ok", text: `${paths.store}, format ${database.version}, ${backedUp}` }, ...setAside];
  },

  async Sessions({ world, index }) {
    await index.catchUp("listing", true);
    const skipped = world.database.all<{ path: string; problem: string }>(
      "SELECT path, problem FROM journal_files WHERE problem IS NOT NULL",
    );
    const remedy = "Tau skips this file. Fix it, or move it out of the sessions folder.";
    return orOk(
      skipped.map(({ path, problem }) => ({ level: "warning", text: `${path}: ${problem}`, remedy })),
      "every session file can be read",
    );
  },

  async Runtimes({ runtimes }) {
    await runtimes.settled();
    return runtimes.problems.map((text) => ({
      level: "warning",
      text,
      remedy: "Fix it in Tau's config.json, or turn on the extension that provides it.",
    }));
  },

  async Projects({ world, index }) {
    await index.catchUp("listing");
    const missing = new ThreadTable(world.database).projects().filter(({ path }) => !world.isFolder(path));
    const remedy = "If it has moved, run `tau relocate OLD NEW`.";
    return orOk(
      missing.map(({ path }) => ({ level: "warning", text: `the folder ${path} no longer exists`, remedy })),
      "all project folders exist",
    );
  },
};

export async function examine(options: DoctorOptions, cwd: string): Promise<Finding[]> {
  const checks = Object.entries(CHECKS).map(([subject, check]) => ({
    subject,
    run: async (): Promise<Finding[]> => (await check(options, cwd)).map((verdict) => ({ subject, ...verdict })),
  }));
  await options.world.runtimes.settled();
  const runtimes = options.world.runtimes.values().map((runtime) => ({
    subject: runtime.id,
    run: () => runtime.examine(),
  }));
  const kits = (await options.kits.in(cwd, { start: false }))
    .filter((kit) => kit.on && kit.package.manifest.doctor)
    .map(({ package: { manifest } }) => ({
      subject: manifest.name,
      run: async () =>
        (await options.kits.linkTo(manifest.id)).peer.ask(
          KIT_DOCTOR,
          "examine",
          { cwd },
          undefined,
          AbortSignal.timeout(KIT_DEADLINE_MS),
        ),
    }));
  const results = [...checks, ...runtimes, ...kits].map(({ subject, run }) =>
    run().catch((error: unknown): Finding[] => [
      { subject, level: "fault", text: messageOf(error), remedy: `See ${options.paths.log}.` },
    ]),
  );
  return (await Promise.all(results)).flat();
}
