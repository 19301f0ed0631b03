import { relative } from "node:path";
import { type AccessLevel, Approval } from "tau/kit";
import { type Call, gates, Git, type HostPart, Folder, services } from "tau/kit/host";
import { type ApprovalRequest, requestApproval } from "./approvals.ts";
import { approvalFor } from "./cards.ts";
import { secretsReadBy } from "./reading.ts";
import { secretsFor } from "./secrets.ts";

const foldersOf = ({ cwd, addedFolders }: Call): [string, ...string[]] => [cwd, ...addedFolders];

export default (({ peer }) => {
  const git = new Git(() => peer.ask(services, "environment", {}));

  function approve(
    call: Call,
    access: AccessLevel,
    about: Pick<ApprovalRequest, "card" | "subject">,
  ): Promise<string | undefined> {
    const folders = foldersOf(call);
    const granted = access === "edits" ? folders.map((path) => ({ kind: "edits", path }) as const) : [];
    return requestApproval(peer, { ...about, thread: call.thread, folders, ask: call.ask, granted });
  }

  async function checkReading(call: Call, access: AccessLevel): Promise<string | undefined> {
    const paths = await secretsReadBy(call, await secretsFor(peer, foldersOf(call)), git);
    if (paths.length === 0) return undefined;
    const shown = paths.map((path) => (Folder.isWithin(path, call.cwd) && relative(call.cwd, path)) || path);
    const title = call.action === "read" ? "Read a file that may hold secrets?" : "Search files that may hold secrets?";
    const card = Approval.card(title, "code", shown, "What the agent reads is sent to its model's provider.");
    return approve(call, access, { card, subject: { kind: "secrets", paths } });
  }

  return [
    gates.of({
      enforcesAccess: true,
      check(call) {
        const { access, action, name } = call;
        if (access !== "read-only" && access !== "ask" && access !== "edits") return undefined;
        if (action === "read" || action === "search") return checkReading(call, access);
        if (access === "read-only")
          return `This thread is read-only, so ${name} was not run. ${Approval.DENIALS.readOnly}`;
        return approve(call, access, approvalFor(call));
      },
    }),
  ];
}) satisfies HostPart;
