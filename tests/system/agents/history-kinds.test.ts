// The kinds of entry in each program's history, from its own types. A kind that a new version adds fails here.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inRoot } from "../../../.config/paths.ts";
import { EntryReader } from "../../../kits/claude-code/history-entries.ts";
import { IGNORED_KINDS, Rollout } from "../../../kits/codex/rollout.ts";
import { agentJourney } from "../../support/agent-journey.ts";
import { codex } from "../../support/agents.ts";
import { assistant, codexRollout, user } from "../../support/histories.ts";

const isUnknown = ({ type }) => type === "unknown";

agentJourney(codex)("each kind of line in the schema of Codex's rollouts is mapped or ignored", ({ box }) => {
  const command = [box.env.TAU_CODEX_COMMAND!, "app-server", "generate-internal-json-schema", "--out", box.root];
  execFileSync(process.execPath, command, { env: box.env, stdio: "ignore" });
  const schema = JSON.parse(readFileSync(join(box.root, "RolloutLine.json"), "utf8"));
  const kindsIn = ({ oneOf }): string[] => oneOf.map(({ properties }) => properties.type.enum[0]);
  const nested = { event_msg: schema.definitions.EventMsg, response_item: schema.definitions.ResponseItem };
  const kinds = kindsIn(schema).flatMap((type) =>
    nested[type] ? kindsIn(nested[type]).map((inner) => `${type}/${inner}`) : type,
  );
  const plain = kinds.filter((kind) => {
    const [type, inner] = kind.split("/");
    const payload = { type: inner, item: { type: "Plan", id: "1" }, output: "" };
    box.write(join(box.root, "rollout.jsonl"), codexRollout([{ type, payload }]));
    const { past } = new Rollout(join(box.root, "rollout.jsonl"));
    if (IGNORED_KINDS.has(kind)) expect(past, kind).toEqual([]);
    return past.some(({ event }) => isUnknown(event));
  });
  // Tau has no voice conversations, and `other` is Codex's own name for what it does not know.
  expect(plain).toEqual(["response_item/other", "realtime_item"]);
});

// The SDK types a session's entries as open records, so only their messages can be pinned.
test("each kind of message and content block in Claude's SDKs is mapped, or shown as a plain row", () => {
  const read = (path: string) => readFileSync(inRoot(`node_modules/@anthropic-ai/${path}`), "utf8");
  const [, roles] = /type SessionMessage = \{\s*type: (.*);/.exec(read("claude-agent-sdk/sdk.d.ts"))!;
  expect(roles).toBe("'user' | 'assistant' | 'system'");

  const types = read("sdk/resources/beta/messages/messages.d.ts");
  const [, union] = /type BetaContentBlockParam = (.*);/.exec(types)!;
  const kinds = union!
    .split(" | ")
    .map((name) => new RegExp(`interface ${name} \\{[^]*?\\n    type: '(\\w+)'`).exec(types)![1]!);
  const plain = kinds.filter((type) => {
    const entry = (/^(image|document|search_result|tool_result)$/.test(type) ? user : assistant)([{ type }]);
    return new EntryReader().read(entry).some(isUnknown);
  });
  expect(kinds.filter((kind) => !plain.includes(kind)).join()).toBe(
    "text,image,thinking,redacted_thinking,tool_use,tool_result",
  );
  // These are attachments, and what the API's own tools give. Their rows open to their JSON.
  expect(plain.join(" ")).toBe(
    "document search_result server_tool_use web_search_tool_result web_fetch_tool_result advisor_tool_result " +
      "code_execution_tool_result bash_code_execution_tool_result text_editor_code_execution_tool_result " +
      "tool_search_tool_result mcp_tool_use mcp_tool_result container_upload compaction tool_addition tool_removal " +
      "mcp_tool_listing fallback",
  );
});
