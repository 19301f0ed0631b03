import { Refusal } from "tau/kit";
import { isLoopbackName } from "../common/protocol.ts";

interface Attempt {
  readonly page: Promise<string | undefined>;
  readonly ended: Promise<void>;
  readonly cancel: AbortController;
}

/** Each agent runs its own sign-in, and waits for the browser on a loopback port. Attempts last until they are closed. */
export class SignIns {
  readonly #attempts = new Map<string, Attempt>();

  /** Resolves with the page on which to sign in, or with nothing if none was needed. */
  start(id: string, flow: (show: (address: string) => void, signal: AbortSignal) => Promise<void>): Attempt["page"] {
    if (!this.#attempts.has(id)) {
      const [shown, cancel] = [Promise.withResolvers<string>(), new AbortController()];
      const ended = flow(shown.resolve, cancel.signal);
      this.#attempts.set(id, { ended, cancel, page: Promise.race([shown.promise, ended.then(() => undefined)]) });
    }
    return this.#attemptOf(id).page;
  }

  ended(id: string): Promise<void> {
    return this.#attemptOf(id).ended;
  }

  /** Makes the request that the user's browser could not, to the agent's own listener and to no other address. */
  async finish(id: string, address: string): Promise<void> {
    const expected = URL.parse(
      URL.parse((await this.#attemptOf(id).page) ?? "")?.searchParams.get("redirect_uri") ?? "",
    );
    const given = URL.parse(address.trim());
    const isLocal = expected && isLoopbackName(expected.hostname);
    if (!isLocal || given?.origin !== expected.origin || given.pathname !== expected.pathname)
      throw new Refusal("invalid", "That is not the address that this sign-in sent your browser to.");
    const { status } = await fetch(given, { redirect: "manual", signal: AbortSignal.timeout(15_000) });
    if (status >= 400) throw new Refusal("invalid", "The agent did not accept that address. Copy the entire address.");
  }

  close(id: string): void {
    this.#attempts.get(id)?.cancel.abort();
    this.#attempts.delete(id);
  }

  #attemptOf(id: string): Attempt {
    const attempt = this.#attempts.get(id);
    if (!attempt) throw new Refusal("not-found", "That sign-in has expired. Start it again.");
    return attempt;
  }
}
