import { expect, test } from "vitest";
import type { AnyStateNode, AnyTransitionDefinition } from "xstate";
import { getStateNodes } from "xstate/graph";
import { MACHINES } from "./catalogue.ts";

const idOf = (node: AnyStateNode): string => node.id.replaceAll(".", "_");
const transitionsOf = (node: AnyStateNode): AnyTransitionDefinition[] => [
  ...[...node.transitions.values()].flat(),
  ...(node.always ?? []),
];

function labelOf({ eventType, guard, source }: AnyTransitionDefinition): string {
  const event = eventType
    .replace(/^xstate\.after\.(\w+).*/, "after $1")
    .replace(
      /^xstate\.(done|error)\.actor.*/,
      (_, ending) => `${source.invoke[0]?.src as string} ${ending === "done" ? "done" : "failed"}`,
    );
  const { type = guard, params } = (guard ?? {}) as { type?: unknown; params?: unknown };
  return [event, guard && `[${type as string}${typeof params === "string" ? ` ${params}` : ""}]`]
    .filter(Boolean)
    .join(" ");
}

function statesOf(parent: AnyStateNode): string[] {
  return Object.values(parent.states).flatMap((node) => {
    const inner = statesOf(node).map((line) => `  ${line}`);
    return [
      `state "${node.key}" as ${idOf(node)}`,
      ...(inner.length > 0 ? [`state ${idOf(node)} {`, ...inner, "}"] : []),
      ...(parent.initial.target[0] === node ? [`[*] --> ${idOf(node)}`] : []),
    ];
  });
}

function diagramOf(root: AnyStateNode): string {
  const arrows = [root, ...getStateNodes(root)].flatMap(transitionsOf).flatMap((transition) => {
    const sources =
      transition.source === root
        ? Object.values(root.states).filter(({ type }) => type !== "final")
        : [transition.source];
    const label = labelOf(transition);
    return sources.flatMap((source) =>
      (transition.target ?? []).map((target) => `${idOf(source)} --> ${idOf(target)}${label && `: ${label}`}`),
    );
  });
  return ["```mermaid", "stateDiagram-v2", ...[...statesOf(root), ...arrows].map((line) => `  ${line}`), "```"].join(
    "\n",
  );
}

test("docs/statecharts.md is up to date (`npm run generate` rewrites it)", async () => {
  const intro =
    "# Statecharts\n\n`npm run generate` writes this page from the machines. Events that change no state are left out.";
  const sections = MACHINES.map(
    ({ machine, path }) => `## ${machine.id}\n\n[${path}](../${path})\n\n${diagramOf(machine.root)}`,
  );
  await expect(`${[intro, ...sections].join("\n\n")}\n`).toMatchFileSnapshot("../../docs/statecharts.md");
});
