import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { messageOf, Refusal } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { serve, services } from "tau/kit/host";
import type { KitHost } from "../common/host-api.ts";
import { runCheck } from "../goals/host-api.ts";
import { BlobStore, deviceOf, freeDiskAt } from "./blob-store.ts";
import { Guests } from "./guests.ts";
import { type Readiness, receiver } from "./protocol.ts";
import { measureResources, problemOfRuntime } from "./resources.ts";

export const MAX_SESSION_BYTES = 30 * 1024 ** 2;
const RESULT_LIFETIME_MS = 3_600_000;

type Script = Record<"folder" | "cwd" | "script", string>;
type Ending = { output: string; problem?: string };

/** What this host does for other hosts' agents. */
export async function serveReceiver(host: KitHost, context: GitContext): Promise<ReturnType<typeof serve>> {
  const { peer, store, signal } = host;
  const { git } = context;
  const { home, state } = await peer.ask(services, "folders", {});
  const blobs = new BlobStore(join(state, "blobs"));
  const guests = new Guests(context, store, join(home, ".tau", "guests"));
  const runs = new Map<string, { cancel: AbortController; ended: Promise<Ending> }>();
  signal.addEventListener("abort", () => blobs.close());

  const inTurn = pLimit(1);

  const readiness = async (only: string | undefined): Promise<Readiness> => {
    const ids = only === undefined ? ["pi", ...(await peer.ask(services, "programs", {})).map(({ id }) => id)] : [only];
    const runtimes = ids.map(async (id) => ({ id, problem: await problemOfRuntime(peer, id) }));
    const { DISPLAY, WAYLAND_DISPLAY } = await peer.ask(services, "environment", {});
    return {
      runtimes: await Promise.all(runtimes),
      git: await git.run(home, ["version"]).then(
        ({ text }) => /\d[\d.]*\d/.exec(text)?.[0],
        () => undefined,
      ),
      freeDisk: freeDiskAt(home),
      display: process.platform !== "linux" || Boolean(DISPLAY ?? WAYLAND_DISPLAY),
    };
  };

  const run = async (device: string, { folder, cwd, script }: Script, cancelled: AbortSignal): Promise<Ending> => {
    await guests.find(device, folder);
    const { output, problem } = await runCheck(host, {
      cwd,
      command: script,
      signal: AbortSignal.any([signal, cancelled]),
    }).catch((error: unknown) => ({ output: "", problem: messageOf(error) }));
    await inTurn(() => guests.noteScript(device, folder));
    return { output, problem };
  };

  return serve(receiver.protocol, {
    resources: () => measureResources(peer),
    readiness: ({ runtime }) => readiness(runtime),
    ...blobs.handlers,
    "known-commits": ({ repository }, from) => guests.knownCommits(deviceOf(from), repository),
    "make-folder": ({ folder, repository, commit, bundle }, from) =>
      inTurn(async () => {
        const device = deviceOf(from);
        const make = (path?: string): Promise<string> => guests.make(device, folder, repository, commit, path);
        const isRepeat = await guests.find(device, folder).then(Boolean, () => false);
        return bundle === undefined || isRepeat ? make() : blobs.take(device, bundle, make);
      }),
    pack: ({ folder, message }, from) =>
      inTurn(async () => {
        const commit = await guests.commit(deviceOf(from), folder, message);
        const { path, base } = await guests.find(deviceOf(from), folder);
        if ((await git.runWithoutHooks(path, ["rev-list", "-1", commit, `^${base}`])).text === "") return { commit };
        const write = (file: string): Promise<unknown> =>
          git.runWithoutHooks(path, ["bundle", "create", "--quiet", file, "HEAD", `^${base}`], {
            deadlineMs: RESULT_LIFETIME_MS,
          });
        return { commit, bundle: await blobs.offer(deviceOf(from), write) };
      }),
    run({ id, ...script }, from) {
      const known = runs.get(id);
      if (known) return known.ended;
      const cancel = new AbortController();
      const ended = run(deviceOf(from), script, cancel.signal);
      runs.set(id, { cancel, ended });
      // The asker may be gone, and never cancel it.
      setTimeout(() => (cancel.abort(), runs.delete(id)), RESULT_LIFETIME_MS).unref();
      return ended;
    },
    cancel: ({ id }) => runs.get(id)?.cancel.abort(),
    release: ({ folder }, from) => inTurn(() => guests.remove(deviceOf(from), folder)),
    "import-session": ({ id, cwd, origin }, from) =>
      blobs.take(deviceOf(from), id, async (path) => {
        if ((await stat(path)).size > MAX_SESSION_BYTES) throw new Refusal("invalid", "A session can be up to 30 MB.");
        return peer.ask(services, "import-thread", { cwd, origin, session: new Uint8Array(await readFile(path)) });
      }),
  });
}
