import { expect, test } from "vitest";
import { ToolCalls } from "../../../actors/host/thread/tool-calls.ts";

/** The answer to a call of a Pi that an extension has started, where no kit's gate objects. */
async function refusalOf(access: string, network: string, action: string): Promise<string | undefined> {
  let source;
  const kits = { gate: async () => undefined, additionsFor: async () => ({ policy: { network } }) };
  const deps = { kits, connectMcp: (given) => ((source = given), { entry: {} }) };
  const parts = { deps, runtime: {}, ledger: { record: () => ({ access }) }, viewer: { view: { info: {} } } };
  expect(new ToolCalls(parts, () => ({})).mcp).toBeDefined();
  return (await source.gateChild({ name: "tool", action, input: "{}" }, new AbortController().signal)).refusal;
}

test("a child Pi's calls are refused under a limit that the gates do not enforce", async () => {
  expect(await refusalOf("sandbox", "any", "read")).toContain('cannot enforce the access level "sandbox"');
  expect(await refusalOf("full", "loopback", "run")).toContain("cannot enforce the network policy");
  expect(await refusalOf("full", "loopback", "write")).toBeUndefined();
});
