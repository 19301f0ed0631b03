import { Prompt, threadAt, threads } from "tau/kit";
import { actors, type HostPart, jobKinds, serve } from "tau/kit/host";
import type { Peer } from "../common/api.ts";
import type { JobKind } from "../common/host-api.ts";
import { promptIdOf } from "./prompt-id.ts";
import { type Trigger, trigger, triggers } from "./protocol.ts";

const MAX_CAUSE_LENGTH = 200;

/** The thread keeps the id of a prompt with a cause for as long as it exists, so this is safe to repeat at any time. */
function send(peer: Peer, { id, thread, cause, content, start }: Trigger): Promise<void> {
  const { access, maxAccess } = content;
  const line = cause.replaceAll(/[\s\p{Cc}]+/gu, " ").trim();
  const prompt = {
    ...content,
    cause: line.slice(0, MAX_CAUSE_LENGTH).toWellFormed(),
    unattended: true,
    steer: undefined,
  };
  if (start) {
    const cap = access ? maxAccess : Prompt.stricter("sandbox", maxAccess);
    return peer.ask(threads, "start", { id: thread, ...start, ...prompt, maxAccess: cap }, promptIdOf(id));
  }
  // Nobody is there to agree to more access, so a level can only restrict an existing thread.
  const limit = access && Prompt.restricts(access) ? Prompt.stricter(access, maxAccess) : maxAccess;
  return peer.ask(threadAt(thread), "prompt", { ...prompt, access: undefined, maxAccess: limit }, promptIdOf(id));
}

export default (({ peer, jobs }) => {
  const job: JobKind<Trigger> = {
    name: "trigger",
    plan: trigger,
    // With an undo, a refused prompt ends the job. Otherwise it could arrive later, after its source had given up.
    steps: [{ run: (plan) => send(peer, plan), undo: () => {} }],
  };
  const served = serve(triggers.protocol, {
    fire(plan) {
      const id = promptIdOf(plan.id);
      return jobs.run(job, { id, doing: "sending a prompt" }, async () => ({ plan, answer: id }));
    },
  });
  return [actors.of(() => served), jobKinds.of(() => [job])];
}) satisfies HostPart;
