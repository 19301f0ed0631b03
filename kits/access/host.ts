import { Approval, Refusal } from "tau/kit";
import { actors, gates, type HostPart, observers, serve, services } from "tau/kit/host";
import type { Call } from "../common/host-api.ts";
import { requestApproval } from "./approvals.ts";
import { approvalFor } from "./cards.ts";
import { approvalRules } from "./protocol.ts";
import { questionAboutSecrets } from "./reading.ts";
import { RuleStore } from "./rule-store.ts";

export default (async ({ peer }) => {
  const store = new RuleStore((await peer.ask(services, "folders", {})).state);
  const served = serve(approvalRules.protocol, {
    list: () => store.list(),
    remove: ({ id }) => store.remove((rule) => rule.id === id),
  });

  async function check(call: Call): Promise<string | undefined> {
    const { access, action, name, thread, ask } = call;
    if (access !== "read-only" && access !== "ask" && access !== "edits") return undefined;
    const reads = action === "read" || action === "search";
    if (access === "read-only" && !reads)
      return `This thread is read-only, so ${name} was not run. ${Approval.DENIALS.readOnly}`;
    const folders = [call.cwd, ...call.addedFolders] as const;
    const asked = reads ? await questionAboutSecrets(peer, folders, call) : approvalFor(call);
    try {
      return asked && (await requestApproval(peer, { ...asked, thread, folders, access, ask }));
    } catch (error) {
      // A rule that cannot be saved fails this call. If the gate threw, no restricted thread could run any tool.
      if (error instanceof Refusal && error.code === "failed") return error.message;
      throw error;
    }
  }

  return [
    gates.of({ enforcesAccess: true, check }),
    actors.of(() => served),
    observers.of((event) => event.type === "thread-deleted" && store.remove(({ thread }) => thread === event.thread)),
  ];
}) satisfies HostPart;
