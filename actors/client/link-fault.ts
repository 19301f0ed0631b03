import { Refusal } from "../../machines/protocol/refusal.ts";
import type { RemoteHostRefusal } from "../../machines/protocol/remote-hosts.ts";

/** Why a link to a remote host could not be opened. */
export class LinkFault extends Refusal {
  readonly status: RemoteHostRefusal | "unreachable";

  constructor(status: LinkFault["status"], problem: string) {
    super("failed", problem);
    this.status = status;
  }
}
