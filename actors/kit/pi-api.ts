// `tau/kit/pi`: the types of a kit's Pi part, which is a Pi extension that also knows of Tau.
import type { AgentSessionServices, ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { ExecutionPolicy, McpEntry } from "../../machines/protocol/tools.ts";

/** A function that changes the models which Pi has loaded. The picker sorts by a model's `releasedAt`, if it is given one. */
type ModelChange = (loaded: Pick<AgentSessionServices, "modelRuntime" | "agentDir">) => void | Promise<void>;

/** What a kit's Pi part is given besides Pi's own API. */
interface PiKit {
  /** Absent while Pi is only asked for its models, its commands or one answer. */
  readonly thread?: { readonly id: string; readonly policy: ExecutionPolicy; readonly mcp: McpEntry };
  /** Reaches kits' actors, at `kit/<id>/<path>`. */
  readonly peer: Peer;
  /** What the kit's host part gives to `piStamp`. */
  readonly stamp?: string;
  /** Runs `change` once every extension has registered its providers, and before a model is chosen. */
  readonly changeModels: (change: ModelChange) => void;
}

/** The default export of a kit's Pi part. */
export type PiPart = (pi: ExtensionAPI, tau: PiKit) => void | Promise<void>;
