import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { RemoteHostRefusal } from "../../../machines/protocol/remote-hosts.ts";

/** Why no link to a machine came about. */
export class LinkFault extends Refusal {
  readonly status: RemoteHostRefusal | "unreachable";

  constructor(status: LinkFault["status"], problem: string) {
    super("failed", problem);
    this.status = status;
  }
}
