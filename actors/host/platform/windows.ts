import { type Actor, type AnyActor, waitFor } from "xstate";
import { Refusal } from "../../../machines/protocol/refusal.ts";
import { WINDOW_CLIENTS, windowParts } from "../../../machines/protocol/window-parts.ts";
import type { unseenWindowMachine } from "../../../machines/window/unseen-window.ts";
import type { Channel } from "../../../transports/channel.ts";
import type { Link } from "../../../transports/link.ts";
import { serve } from "../../../transports/served.ts";
import { Tunnels } from "../../../transports/tunnels.ts";

type UnseenWindow = Actor<typeof unseenWindowMachine>;

interface LinkedWindow {
  readonly tunnels: Tunnels;
  readonly unseen: boolean;
  readonly post: (type: keyof typeof windowParts.protocol.messages, payload: object) => void;
}

/** The desktop windows on this computer, in which kits' window parts run. */
export class Windows {
  readonly served = serve(windowParts.protocol, {
    run: () => Promise.reject(new Refusal("invalid", "Only a window runs a window part.")),
    carry: (message) => this.#linked.forEach(({ tunnels }) => tunnels.receive(message)),
  });
  readonly #linked = new Set<LinkedWindow>();
  readonly #makeUnseen: () => Promise<UnseenWindow>;
  #unseen: Promise<UnseenWindow> | undefined;

  constructor(makeUnseen: () => Promise<UnseenWindow>) {
    this.#makeUnseen = makeUnseen;
  }

  /** For a client that has signed in with the host's own token. */
  add(session: AnyActor, claim: string | undefined, link: Link): void {
    const unseen = claim === WINDOW_CLIENTS.unseen;
    if (!unseen && claim !== WINDOW_CLIENTS.seen) return;
    const tell = (type: "linked" | "used" | "left"): void =>
      void (unseen && this.#unseenActor().then((actor) => actor.send({ type })));
    const post: LinkedWindow["post"] = (type, payload) => {
      link.post({ is: "send", to: windowParts.path, type, payload });
      tell("used");
    };
    const window = { unseen, post, tunnels: new Tunnels((message) => post("carry", message)) };
    this.#linked.add(window);
    tell("linked");
    session.subscribe({
      complete: () => {
        this.#linked.delete(window);
        window.tunnels.endAll();
        tell("left");
      },
    });
  }

  /** Resolves once there is a window. Without the user's own, that is the one on the service's invisible display. */
  async ensureWindow(): Promise<void> {
    if (this.#linked.size > 0) return;
    const actor = await this.#unseenActor();
    await waitFor(actor, (snapshot) => !snapshot.matches("stopping"));
    actor.send({ type: "needed" });
    const { context } = await waitFor(actor, (snapshot) => !snapshot.matches("starting"));
    if (this.#linked.size === 0) throw new Refusal("not-found", context.problem ?? "The window has closed.");
  }

  /** The channel to a part that the window starts now. */
  run(kit: string, script: string | undefined): Channel {
    const [window] = [...this.#linked].toSorted((a, b) => Number(a.unseen) - Number(b.unseen));
    if (!window) throw new Refusal("not-found", "The window has closed.");
    const tunnel = crypto.randomUUID();
    window.post("run", { tunnel, kit, script });
    return window.tunnels.open(tunnel);
  }

  #unseenActor(): Promise<UnseenWindow> {
    return (this.#unseen ??= this.#makeUnseen());
  }
}
