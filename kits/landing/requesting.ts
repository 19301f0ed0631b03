// A protected base moves only on the forge, so its landings go through the thread's pull request.
import { createHash } from "node:crypto";
import { firstState, messageOf, readOnce, Refusal, threadAt } from "tau/kit";
import type { GitContext } from "tau/kit/git";
import * as z from "zod/mini";
import type { Peer, ThreadView } from "../common/api.ts";
import type { KitHost } from "../common/host-api.ts";
import { requests, type ShownWatch, STATUS, watches } from "../requests/protocol.ts";
import { fetchBranch, upstreamOf } from "../workspace/host-api.ts";
import type { Outcome } from "./machine.ts";
import { obstacle } from "./mending.ts";
import type { Part } from "./protocol.ts";
import { PROTECTION } from "./records.ts";

/**
 * A forge that does not answer may still protect the base, so its last answer counts. Without a forge or a login,
 * a base that was never found to be protected is local.
 */
async function isProtected({ peer, store }: KitHost, { project, base }: Part): Promise<boolean> {
  const key = PROTECTION + createHash("sha256").update(`${project}\0${base}`).digest("hex");
  const last = await store.read(key, z.boolean());
  const unknown = (why: string): never => {
    throw new Refusal("failed", `${base} may be protected, and its forge cannot be asked. ${why}`);
  };
  const answer = await peer
    .ask(requests, "is-protected", { cwd: project, branch: base })
    .catch(Refusal.ignore("not-found"))
    .catch((error: unknown) => (last === false ? last : unknown(messageOf(error))));
  if (answer === undefined)
    return last === true && unknown("Check your sign-in in Settings → Workspace → Pull requests.");
  if (answer !== last) await store.write(key, answer);
  return answer;
}

/** If the forge protects the base, fetches it and returns its remote ref. */
export async function protectedRefOf(host: KitHost, context: GitContext, part: Part): Promise<string | undefined> {
  const upstream = await upstreamOf(context.git.at(part.project), `refs/heads/${part.base}`);
  if (!upstream?.ref.startsWith("refs/remotes/") || !(await isProtected(host, part))) return undefined;
  await fetchBranch(context, part.project, upstream.name);
  return upstream.ref;
}

/** The request is merged only if that gives `checkedTree`. */
export function submit(peer: Peer, thread: string, checkedTree: string, id: string): Promise<void> {
  return peer.ask(requests, "submit", { thread, merge: true, checkedTree }, id);
}

export async function watchOf(peer: Peer, thread: string): Promise<ShownWatch | undefined> {
  return (await readOnce(peer, watches))[thread];
}

export function withdraw(peer: Peer, thread: string): Promise<void> {
  return peer.ask(requests, "unwatch", { thread });
}

/** It gives `moved` if the request or the base has changed since `tree` was checked. */
export async function untilMerged(peer: Peer, thread: string, tree: string, signal: AbortSignal): Promise<Outcome> {
  const [ofThread, ofWatches] = [peer.watch(threadAt(thread)), peer.watch(watches)];
  const statusIn = ({ info }: ThreadView) => info.statuses?.[STATUS];
  const ended = await Promise.race([
    firstState(ofThread, (view) => statusIn(view)?.state !== "running", signal),
    firstState(ofWatches, (all) => all[thread]?.outdatedTree === tree, signal).then(() => undefined),
  ]).finally(() => [ofThread, ofWatches].forEach((watch) => watch.close()));
  if (!ended) return { is: "moved" };
  const status = statusIn(ended);
  if (status?.state === "passed") return { is: "done" };
  const reason = status?.reason === "conflict" || status?.reason === "check" ? status.reason : "failed";
  return obstacle(
    reason,
    `Its pull request was not merged. ${status?.detail ?? status?.label ?? "It is no longer watched."}`,
  );
}
