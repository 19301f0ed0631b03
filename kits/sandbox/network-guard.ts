import { isIP } from "node:net";
import { Approval, messageOf } from "tau/kit";
import { services } from "tau/kit/host";
import { askInThread, requestApproval } from "../access/api.ts";
import type { Peer } from "../common/api.ts";
import { isListed, REGISTRIES } from "./hosts.ts";
import { readSettings } from "./settings.ts";
import type { SandboxRequest } from "./thread-folders.ts";

/** A command that tries a new name for each connection gets no more cards than this in one turn. */
const MAX_HOSTS_PER_TURN = 30;

/** Decides which hosts one thread's sandbox may reach. */
export class NetworkGuard {
  readonly #peer: Peer;
  readonly #request: () => SandboxRequest;
  readonly #report: (line: string) => void;
  /** A command makes many connections, so an answer holds until the turn ends. */
  readonly #answers = new Map<string, Promise<string | undefined>>();
  #turn = new AbortController();

  constructor(peer: Peer, request: () => SandboxRequest, report: (line: string) => void) {
    this.#peer = peer;
    this.#request = request;
    this.#report = report;
  }

  /** Gives the reason to refuse a connection, or nothing to allow it. It never rejects. */
  async decide(given: string, signal: AbortSignal): Promise<string | undefined> {
    const host = given.toLowerCase().replace(/\.$/, "");
    const refusal = await this.#refusalOf(host, signal).catch(messageOf);
    if (refusal === undefined) return undefined;
    const isDenied = refusal.endsWith(Approval.DENIALS.byUser);
    this.#report(`A connection to ${host} was blocked. ${isDenied ? "You did not allow it." : refusal}`);
    return `Tau's sandbox blocked the connection to ${host}. ${refusal}`;
  }

  /** Withdraws the open cards, and forgets the answers that were for this turn only. */
  turnEnded(): void {
    this.#turn.abort();
    this.#turn = new AbortController();
    this.#answers.clear();
  }

  async #refusalOf(host: string, signal: AbortSignal): Promise<string | undefined> {
    const {
      thread,
      folders: [cwd = "", ...added],
    } = this.#request();
    const policy = await this.#peer.ask(services, "policy", { cwd });
    if (policy.network !== "any" && !policy.hosts?.some((allowed) => allowed.toLowerCase() === host))
      return `This project's policy does not allow it. ${policy.reason ?? ""}`.trim();
    const { hosts } = await readSettings(this.#peer);
    if (isListed(host, hosts)) return undefined;
    // The proxy checks where a name leads, but would dial an address as it is.
    const name = URL.parse(`http://${isIP(host) === 6 ? `[${host}]` : host}`)?.hostname ?? "";
    if (!/^[\w.-]+$/.test(name) || isIP(name) || /(^|\.)localhost$/.test(name))
      return "Local services and IP addresses are blocked, unless the sandbox's settings list them.";
    if (policy.network !== "any" || isListed(host, REGISTRIES)) return undefined;
    const known = this.#answers.get(host);
    if (known) return known;
    if (this.#answers.size >= MAX_HOSTS_PER_TURN) return `This turn has asked for ${MAX_HOSTS_PER_TURN} hosts already.`;
    const answer = requestApproval(this.#peer, {
      thread,
      folders: [cwd, ...added],
      subject: { kind: "host", name: host },
      card: Approval.card(
        "Allow the agent to connect to this host?",
        "code",
        [host],
        "The agent could then send it anything that it can read.",
      ),
      ask: askInThread(this.#peer, thread, "Sandbox", AbortSignal.any([signal, this.#turn.signal])),
    });
    this.#answers.set(host, answer);
    return answer;
  }
}
