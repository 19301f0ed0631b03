import type { Settings } from "../../../machines/host/settings.ts";
import type { Inspect } from "../../../machines/inspection/actor-tree.ts";
import type { Clock } from "../../../machines/protocol/clock.ts";
import type { Directory } from "../../../transports/served.ts";
import type { OtherHosts } from "../../system/host-activity.ts";
import type { AttachmentStore } from "../attachments.ts";
import type { Jobs } from "../jobs/jobs.ts";
import type { McpEndpoint } from "../mcp.ts";
import type { KitHooks } from "../platform/hooks.ts";
import type { RunSlots } from "../run-slots.ts";
import type { Runtime, Runtimes } from "../runtime.ts";
import type { Database } from "../store/database.ts";
import type { Ledger } from "../store/ledger.ts";
import type { ThreadViewer } from "./viewer.ts";

/** What the host's core depends on. The simulation supplies its own. */
export interface HostDependencies {
  readonly database: Database;
  readonly clock: Clock;
  readonly runtimes: Runtimes;
  readonly settings: (project?: string) => Settings;
  readonly attachments: AttachmentStore;
  readonly isFolder: (path: string) => boolean;
  readonly kits: KitHooks;
  /** The actor at `kit/<id>`. */
  readonly kitAt: Directory;
  readonly connectMcp: McpEndpoint["connect"];
  readonly otherHosts: OtherHosts;
  readonly inspect: Inspect;
  readonly logError: (message: string, error: unknown) => void;
}

/** What a thread shares with the others. */
export interface ThreadDependencies extends HostDependencies {
  readonly slots: RunSlots;
  readonly jobs: Pick<Jobs, "holds" | "untilOtherHostsAllow">;
  /** Whether a subscription pays for a model. */
  readonly isCovered: (runtime: string, model: string) => boolean;
  /** Brings a thread up to date with its agent's own history. It never fails. */
  readonly followOutside: (id: string) => Promise<void>;
  readonly rowChanged: (id: string) => void;
  /** Another thread's view, if that thread is loaded or `load` is set. */
  readonly viewerOf: (id: string, load?: boolean) => ThreadViewer | undefined;
  /** Counts the thread's runtime against the limit of idle ones, until the returned function is called. */
  readonly listAsIdle: (id: string) => () => void;
}

/** What the effects of one thread's actors work on. */
export interface ThreadParts {
  readonly id: string;
  readonly deps: ThreadDependencies;
  readonly runtime: Runtime;
  readonly ledger: Ledger;
  readonly viewer: ThreadViewer;
}
