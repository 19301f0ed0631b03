// A protected base moves only on the forge, so its landings go through the thread's pull request.
import { firstState, type Peer, Refusal, threadAt, type ThreadView } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import { requests, STATUS } from "../requests/protocol.ts";
import { fetchBranch, upstreamOf } from "../workspace/host-api.ts";
import type { Outcome } from "./machine.ts";
import { obstacle } from "./mending.ts";
import type { Part } from "./protocol.ts";

/** If the forge protects the base, fetches it and returns its remote ref. Without a forge to ask, a base is local. */
export async function protectedRefOf(context: GitContext, { project, base }: Part): Promise<string | undefined> {
  const upstream = await upstreamOf(context.git.at(project), `refs/heads/${base}`);
  if (!upstream?.ref.startsWith("refs/remotes/")) return undefined;
  const asking = context.peer.ask(requests, "is-protected", { cwd: project, branch: base });
  if (!(await asking.catch(Refusal.ignore("not-found")))) return undefined;
  await fetchBranch(context, project, upstream.name);
  return upstream.ref;
}

export function submit(peer: Peer, thread: string, id: string): Promise<void> {
  return peer.ask(requests, "submit", { thread, merge: true }, id);
}

export function withdraw(peer: Peer, thread: string): Promise<void> {
  return peer.ask(requests, "unwatch", { thread });
}

export async function untilMerged(peer: Peer, thread: string, signal: AbortSignal): Promise<Outcome> {
  const watch = peer.watch(threadAt(thread));
  const statusIn = ({ info }: ThreadView) => info.statuses?.[STATUS];
  const ended = firstState(watch, (view) => statusIn(view)?.state !== "running", signal);
  const status = statusIn(await ended.finally(() => watch.close()));
  if (status?.state === "passed") return { is: "done" };
  const reason = status?.reason === "conflict" || status?.reason === "check" ? status.reason : "failed";
  return obstacle(
    reason,
    `Its pull request was not merged. ${status?.detail ?? status?.label ?? "It is no longer watched."}`,
  );
}
