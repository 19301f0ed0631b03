import { covers } from "../../../machines/kit/permissions.ts";
import type { Offers } from "../../../machines/protocol/kit-part.ts";
import type { Package } from "./package.ts";

/** A kit's tool with one of these names could be mistaken for the runtime's own. */
const RUNTIME_TOOLS = new Set([
  "read",
  "write",
  "edit",
  "bash",
  "powershell",
  "grep",
  "find",
  "ls",
  "codemode",
  "tool_search",
]);
const OFFER_NEEDS = {
  tools: "tools",
  gates: "gates",
  policy: "policy",
  variables: "subprocess",
  sandbox: "subprocess",
  media: "media",
  observes: "threads:read",
  turnHooks: "threads:write",
  piStamp: "models",
} as const;

/** Returns the reason why a host part's contributions are not allowed, if there is one. */
export function contributionProblem(offers: Offers, { permissions, lazy }: Package["manifest"]): string | undefined {
  const offered = { ...offers, tools: offers.tools.length > 0 };
  const needed = Object.entries(OFFER_NEEDS).flatMap(([offer, needs]) =>
    offered[offer as keyof typeof OFFER_NEEDS] ? needs : [],
  );
  const lacking = needed.find((needs) => !covers(permissions, needs));
  if (lacking) return `Its manifest does not ask for the permission "${lacking}", which it needs.`;
  if (lazy && needed.some((needs) => needs !== OFFER_NEEDS.observes))
    return 'A host part that is "lazy" can offer only actors and observers.';
  const reserved = offers.tools.find(({ name }) => RUNTIME_TOOLS.has(name));
  return reserved && `The tool name ${reserved.name} is the runtime's own.`;
}
