import { stat } from "node:fs/promises";
import { hostname } from "node:os";
import { readOnce, Refusal, threadAt } from "tau/kit";
import { type Git, serve, services } from "tau/kit/host";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";
import { upload } from "./blobs.ts";
import { chooseMachine, loadsOf } from "./choice.ts";
import { RemoteFolder } from "./folder.ts";
import { receiver, remoteWork } from "./protocol.ts";
import { MAX_SESSION_BYTES } from "./receiver.ts";

/** Each key ends with the id that the copy has on the remote host. */
const SENT = "sent:";
const place = z.object({ machine: z.string(), root: z.string(), folder: z.string() });

/** What the owner can do with remote hosts. */
export function serveSender({ peer, store }: KitHost, git: Git): ReturnType<typeof serve> {
  /** Its last commit, with whatever is uncommitted on top. */
  const commitOf = (root: string): Promise<string> =>
    git.at(root).withSnapshot(async (tree) => {
      const [head = "", headTree] = (await git.runWithoutHooks(root, ["rev-parse", "HEAD", "HEAD^{tree}"])).text.split(
        "\n",
      );
      return tree === headTree ? head : git.at(root).commitTree(tree, head, "Uncommitted changes");
    });

  return serve(remoteWork.protocol, {
    loads: () => loadsOf(peer),
    async send({ thread, machine: wanted }) {
      const { cwd, addedFolders, runtime, phase, access } = (await readOnce(peer, threadAt(thread))).info;
      const journal = (await peer.ask(services, "journals", {})).find(({ id }) => id === thread)?.journal;
      if (runtime !== "pi" || journal === undefined)
        throw new Refusal("invalid", "Only a Pi thread can continue on another machine.");
      if (addedFolders)
        throw new Refusal(
          "invalid",
          "Only a thread's own folder can go to another machine. Remove its added folders first.",
        );
      if (phase !== undefined) throw new Refusal("busy", "The thread is working. Wait for it, or stop it.");
      if ((await stat(journal)).size > MAX_SESSION_BYTES) throw new Refusal("invalid", "A session can be up to 30 MB.");
      const remoteHost = await chooseMachine(peer, wanted, { runtime });
      if (!remoteHost) throw new Refusal("failed", "No ready machine is less busy than this one.");

      const there = { machine: remoteHost.id, root: await git.rootOf(cwd), folder: crypto.randomUUID() };
      const folder = new RemoteFolder(peer, git, there);
      const made = await folder.make(cwd, await commitOf(there.root));
      const id = await upload(folder.peer, journal);
      const copy = await folder.peer.ask(receiver, "import-session", { id, cwd: made, origin: hostname() });
      // A session's file does not store the access level, and the copy must not have more access than the thread.
      await folder.peer.ask(threadAt(copy), "set-access", { access });
      await store.write(SENT + copy, there);
      return { thread: copy, machine: remoteHost.id, name: remoteHost.name };
    },
    async fetch({ thread: start }) {
      const [found, other] = [...(await store.readAll(SENT, place))].filter(([id]) => start && id.startsWith(start));
      if (other) throw new Refusal("invalid", `Several threads that were sent have an id that starts with ${start}.`);
      if (!found)
        throw new Refusal(
          "not-found",
          `${start} was not sent from this computer. The work of sub-agents and races is fetched automatically.`,
        );
      const [thread, there] = found;
      const folder = new RemoteFolder(peer, git, there);
      const { title } = (await readOnce(folder.peer, threadAt(thread))).info;
      return folder.advanceBranch(`tau/remote-${thread.slice(-8)}`, await folder.fetch(title));
    },
  });
}
