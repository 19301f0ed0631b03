import { connect } from "node:net";
import { type Actor, waitFor } from "xstate";
import { createActorWith, type EffectsOf } from "../../../machines/effects.ts";
import { type AttachmentEvent, attachmentMachine } from "../../../machines/pi/attachment.ts";
import type { Peer } from "../../../machines/protocol/actor.ts";
import { PROTOCOL_VERSION } from "../../../machines/protocol/frames.ts";
import { BRIDGE_VERSION, type LiveState, sharedSession } from "../../../machines/protocol/pi-bridge.ts";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import type { RuntimeEvent } from "../../../machines/protocol/runtime.ts";
import { Link } from "../../../transports/link.ts";
import { Requester } from "../../../transports/requester.ts";
import { streamChannel } from "../../../transports/stream.ts";
import type { RuntimeSession, SessionListener } from "../../host/runtime.ts";
import type { Owner } from "../../host/sharing.ts";
import { realClock } from "../../system/clock.ts";
import { type Claim, holding, socketPath } from "./claims.ts";
import { type Follower, JoinedSession } from "./joined-session.ts";

/** Long enough for Pi's /reload. */
const ANSWER_DEADLINE_MS = 10_000;

export interface TerminalOptions {
  readonly folder: string;
  readonly safe: boolean;
  /** It has attached or left, a turn has begun or ended, or one of Tau's prompts was stored. */
  readonly changed: () => void;
  /** Called when the terminal does not answer, so it may have died. */
  readonly missed: () => void;
}

function attachRefusalOf(claim: Claim, safe: boolean): string | undefined {
  if (safe)
    return `${holding(claim)}. Safe mode does not attach to it, because it cannot keep that process's extensions out. Quit \`pi\`, or leave safe mode.`;
  if (claim.version === BRIDGE_VERSION) return undefined;
  return `${holding(claim)}, with the bridge of another version of Tau. Run \`tau pi-bridge install\`, and start \`pi\` again.`;
}

function isMilestone(event: RuntimeEvent): boolean {
  if (event.type === "item-added") return "prompt" in event.item && event.item.prompt !== undefined;
  return event.type === "turn-started" || event.type === "turn-ended";
}

/** One `pi` with one session, from the host's side. */
export class Terminal implements Owner {
  readonly actor: Actor<typeof attachmentMachine>;
  /** Why Tau does not attach, if it does not. */
  readonly bar: string | undefined;
  claim: Claim;
  readonly #options: TerminalOptions;
  readonly #followers = new Set<Follower>();
  #current: { link: Link; peer: Peer; state?: LiveState } | undefined;

  constructor(claim: Claim, options: TerminalOptions) {
    this.claim = claim;
    this.#options = options;
    this.bar = attachRefusalOf(claim, options.safe);
    const tell = (say: (follower: Follower) => void): void => {
      for (const follower of this.#followers) say(follower);
    };
    const effects: EffectsOf<typeof attachmentMachine> = {
      link: (report) => this.#dial(report),
      pong: () => this.#current?.link.post({ is: "pong" }),
      resnapshot: () => {
        const state = this.#current?.state;
        if (state) tell((follower) => follower.catchUp(state));
        options.changed();
      },
      reportAway() {
        tell((follower) => follower.away());
        options.missed();
      },
      reportLeft() {
        tell((follower) => follower.left());
        options.changed();
      },
    };
    this.actor = createActorWith(attachmentMachine, effects, {
      input: { barred: this.bar !== undefined },
      clock: realClock,
    });
  }

  get working(): boolean {
    return this.#current?.state?.turn !== undefined;
  }

  /** `undefined` while there is no link. */
  get peer(): Peer | undefined {
    return this.#current?.state && this.#current.peer;
  }

  launch(listener: SessionListener): RuntimeSession {
    const session: JoinedSession = new JoinedSession(this, listener, () => this.#followers.delete(session));
    this.#followers.add(session);
    if (this.#current?.state) session.catchUp(this.#current.state);
    return session;
  }

  /** Resolves once `pi` has answered. An open socket proves nothing: one that is suspended keeps it. */
  async reach(): Promise<Peer> {
    if (this.bar) throw new Refusal("busy", this.bar);
    this.actor.send({ type: "wake" });
    const signal = AbortSignal.timeout(ANSWER_DEADLINE_MS);
    const late = new Promise<false>((resolve) => signal.addEventListener("abort", () => resolve(false)));
    while (!signal.aborted && this.actor.getSnapshot().status === "active") {
      // It rejects when the time is up or the actor stops, and either ends the loop.
      await Promise.allSettled([
        waitFor(this.actor, (snapshot) => snapshot.matches({ linked: "attached" }), { signal }),
      ]);
      const { peer } = this;
      const answered = peer?.ask(sharedSession, "probe", {}).then(() => true);
      if (peer && (await Promise.race([answered, late]).catch(() => false))) return peer;
    }
    throw new Refusal(
      "busy",
      `${holding(this.claim)} and does not answer. Bring it back with \`fg\`, enter /reload there, or quit it.`,
    );
  }

  #dial(report: (event: AttachmentEvent) => void): () => void {
    const { pid, token } = this.claim;
    const peer = new Requester();
    const link: Link = new Link(streamChannel(connect(socketPath(this.#options.folder, { pid, token }))), {
      received(frame) {
        if (frame.is === "welcome") peer.attach(link);
        else if (frame.is === "ping") report({ type: "pinged" });
        else peer.receive(frame);
      },
      closed: () => {
        this.#current = undefined;
        peer.end("The link to `pi` was lost.");
        report({ type: "link.closed" });
      },
    });
    this.#current = { link, peer };
    const watch = peer.watch(sharedSession);
    watch.subscribe((batch) => {
      if (watch.current.status !== "ready") return link.close();
      this.#current = { link, peer, state: watch.current.state };
      if (!batch) return report({ type: "snapshot.received" });
      for (const follower of this.#followers) follower.hear(batch.events);
      if (batch.events.some(isMilestone)) this.#options.changed();
    });
    link.post({ is: "hello", version: PROTOCOL_VERSION, credential: { token } });
    return () => link.close();
  }
}
