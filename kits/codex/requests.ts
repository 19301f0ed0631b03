// What Codex asks of the user, as cards.
import { Approval } from "tau/kit";
import { unknownEvent } from "tau/kit/agent";
import { type Asked, askOrRemember, reasonIn, toolSubject, verbForWriting, withoutShell } from "../access/api.ts";
import type { AgentHost } from "../acp/host-api.ts";
import { askToFillIn, askToPick } from "../questionnaires/api.ts";
import { REFUSED_REQUESTS } from "./ignored.ts";
import { changeOf, commandOf } from "./items.ts";
import type { Change, Item, Request, UserQuestion } from "./wire.ts";

const SECRET_NOT_ASKED = "Codex asked for a secret. Tau has no safe way to enter one here, and gave no answer.";

const decision = (allowed: boolean): object => ({ decision: allowed ? "accept" : "decline" });

function headingOf({ path, kind }: Change, cwd: string): string {
  if (kind.move_path) return `Move ${path} to ${kind.move_path}`;
  return `${{ add: verbForWriting(path, cwd), delete: "Delete", update: "Edit" }[kind.type]} ${path}`;
}

async function answersTo(host: AgentHost, questions: readonly UserQuestion[]): Promise<object> {
  const answers: [string, { answers: string[] }][] = [];
  for (const { id, question: title, options, isSecret } of questions) {
    // A card shows what is typed, so it is no place for a secret.
    if (isSecret) {
      host.report({ type: "notice", level: "warning", text: SECRET_NOT_ASKED, detail: title });
      break;
    }
    const given = await askToPick(host.ask, { title, options });
    if (!given) break;
    answers.push([id, { answers: [given.join("\n")] }]);
  }
  return { answers: Object.fromEntries(answers) };
}

/** `items` are those that have started and not ended. `tell` adds a message to the turn that asks. */
export async function answer(
  host: AgentHost,
  items: ReadonlyMap<string, Item>,
  { method, params }: Request,
  tell: (text: string) => Promise<unknown>,
): Promise<object | undefined> {
  const approve = async (call: Parameters<AgentHost["gate"]>[0], asked: Asked): Promise<boolean> => {
    if ((await host.gate(call)) !== undefined) return false;
    const refusal = await askOrRemember(host, asked);
    // Codex's answer has no room for a reason. Sent ahead of it, the reason reaches the model with the denial.
    const reason = reasonIn(refusal);
    if (reason) await tell(reason);
    return refusal === undefined;
  };
  switch (method) {
    case "item/commandExecution/requestApproval": {
      const item = items.get(params.itemId);
      const isSame = item?.type === "commandExecution" && item.command === params.command;
      const command = isSame ? commandOf(item) : (params.command ?? "");
      const { networkApprovalContext: network, additionalPermissions: more, reason, cwd } = params;
      const why = [
        reason,
        cwd && cwd !== host.launch.cwd && `It runs in ${cwd}.`,
        more && `It asks for ${JSON.stringify(more)}.`,
      ];
      const title = network ? `Allow this command to connect to ${network.host}?` : "Run this command?";
      const card = Approval.card(title, "code", [command], why.filter((part) => typeof part === "string").join(" "));
      // A rule for a command does not cover the further rights that come with it.
      const subject: Asked["subject"] =
        network || more
          ? undefined
          : { kind: "command", command: withoutShell(params.command ?? ""), cwd: cwd ?? undefined };
      return decision(
        await approve({ name: "shell", action: "run", input: JSON.stringify({ command }) }, { card, subject }),
      );
    }
    case "item/fileChange/requestApproval": {
      const item = items.get(params.itemId);
      const changes = item?.type === "fileChange" ? item.changes : [];
      const [only] = changes.length === 1 ? changes : [];
      const lines = changes.flatMap((change) => [
        ...(only ? [] : [` ${headingOf(change, host.launch.cwd)}`]),
        ...changeOf(change).lines,
      ]);
      const why = [params.reason, params.grantRoot && `It may then write anywhere in ${params.grantRoot}.`];
      const title = only ? `${headingOf(only, host.launch.cwd)}?` : `Change ${changes.length} files?`;
      const card = Approval.card(title, "diff", lines, why.filter(Boolean).join(" "));
      const paths = changes.flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : path));
      const subject: Asked["subject"] = params.grantRoot ? undefined : { kind: "edits", paths };
      return decision(
        await approve({ name: "apply_patch", action: "edit", input: JSON.stringify({ changes }) }, { card, subject }),
      );
    }
    case "item/permissions/requestApproval": {
      const input = JSON.stringify(params.permissions, null, 2);
      const card = Approval.card("Allow more access for this turn?", "code", [input], params.reason ?? undefined);
      const isLimited = host.launch.thread?.policy.network !== "any";
      const allowed = !isLimited && (await approve({ name: "request_permissions", action: "other", input }, { card }));
      return { permissions: allowed ? params.permissions : {}, scope: "turn" };
    }
    case "item/tool/requestUserInput":
      return answersTo(host, params.questions);
    case "mcpServer/elicitation/request": {
      const { requestedSchema, url, message = "" } = params;
      // Codex also asks for a proof of identity in this way, which Tau cannot give.
      if (!requestedSchema && !url) {
        host.report(unknownEvent(method, params));
        return { action: "decline", content: null, _meta: null };
      }
      if (url || Object.keys(requestedSchema?.properties ?? {}).length > 0)
        return { content: null, _meta: null, ...(await askToFillIn(host.ask, params)) };
      // A form with no fields asks for permission.
      const input = JSON.stringify(params._meta?.tool_params ?? {}, null, 2);
      const card = Approval.card(message, "code", [input]);
      // The request names only the server, so the tool is known only while it is that server's one open call.
      const open = [...items.values()].flatMap((item) =>
        item.type === "mcpToolCall" && item.server === params.serverName ? item : [],
      );
      const [only] = open.length === 1 && params._meta?.tool_params ? open : [];
      const subject = only && toolSubject(`mcp__${only.server}__${only.tool}`, only.arguments);
      const allowed = await approve({ name: params.serverName, action: "other", input }, { card, subject });
      return { action: allowed ? "accept" : "decline", content: allowed ? {} : null, _meta: null };
    }
    default:
      if (!REFUSED_REQUESTS.has(method)) host.report(unknownEvent(method, params));
      return undefined;
  }
}
