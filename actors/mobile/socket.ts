// The page's end of the pinned socket. Its native ends are in pinned-socket/.
import { type PluginListenerHandle, registerPlugin } from "@capacitor/core";
import { logInPage } from "../../machines/client/device/page-log.ts";
import { HOST_KEY_NAME } from "../../machines/protocol/network.ts";
import { messageOf, Refusal } from "../../machines/protocol/refusal.ts";
import type { ChannelListener } from "../../transports/channel.ts";
import { LIMITS } from "../../transports/codec.ts";
import { type Dialer, type DialProblem, dialProblem, HANDSHAKE_MS } from "../client/dialer.ts";

type SocketEvent = { id: string } & (
  | { type: "opened"; key?: string }
  | { type: "message"; data: string }
  /** The last event of every socket. `problem` is set if it never opened. */
  | { type: "closed"; problem?: DialProblem["kind"]; detail?: string }
);

/** The contract with the native code. Data is in base64. */
interface PinnedSocket {
  /**
   * Opens a WebSocket over TLS. With `keyName`, it asks for that server name and reports the key that it is shown,
   * which must match `pin` if there is one. Without `keyName`, the system checks the certificate's chain and name.
   */
  open(options: {
    id: string;
    url: string;
    keyName?: string;
    pin?: string;
    timeoutMs: number;
    maxBytes: number;
  }): Promise<void>;
  /** Resolves once the data has been written. */
  send(options: { id: string; data: string }): Promise<void>;
  /** Closes after what was sent before. */
  close(options: { id: string }): Promise<void>;
  closeAll(): Promise<void>;
  addListener(name: "socket", listener: (event: SocketEvent) => void): Promise<PluginListenerHandle>;
}

const native = registerPlugin<PinnedSocket>("PinnedSocket");
const sockets = new Map<string, (event: SocketEvent) => void>();
// A native socket outlives the page that opened it.
const ready = Promise.all([native.closeAll(), native.addListener("socket", (event) => sockets.get(event.id)?.(event))]);

const dial: Dialer["dial"] = (origin, check) => {
  const url = new URL("/link", origin);
  if (url.protocol !== "https:") throw new Refusal("invalid", "The address of a host must start with https://.");
  // The page itself runs in slightly older web views.
  if (!Object.hasOwn(Uint8Array, "fromBase64"))
    throw new Error("This device's web view is too old. Update Android System WebView to version 140 or later.");
  const id = crypto.randomUUID();
  const opened = Promise.withResolvers<void>();
  let listener: ChannelListener | undefined;
  let state: "opening" | "open" | "closed" = "opening";
  let key: string | undefined;
  let problem: DialProblem | undefined;

  const end = (): void => {
    state = "closed";
    if (sockets.delete(id)) queueMicrotask(() => listener?.closed());
  };
  const fail = (error: unknown): void => {
    if (state === "opening") problem = dialProblem("unreachable", url, messageOf(error));
    close();
  };
  const close = (): void => {
    if (state === "closed") return;
    end();
    // This runs after the calls of `send` that came before it.
    ready.then(() => native.close({ id })).catch(logInPage("A socket could not be closed"));
  };
  sockets.set(id, (event) => {
    if (event.type === "message") return listener?.received(Uint8Array.fromBase64(event.data));
    if (event.type === "closed") {
      problem = event.problem && dialProblem(event.problem, url, event.detail);
      return end();
    }
    [state, key] = ["open", event.key];
    opened.resolve();
  });
  const verification = check === "ca" ? {} : { keyName: HOST_KEY_NAME, ...(check !== "learn" && check) };
  const limits = { timeoutMs: HANDSHAKE_MS, maxBytes: LIMITS.bytes };
  ready.then(() => native.open({ id, url: url.href.replace(/^http/, "ws"), ...verification, ...limits })).catch(fail);

  return {
    listen: (given) => void (listener = given),
    send(packet, written) {
      if (state !== "closed")
        opened.promise.then(() => native.send({ id, data: packet.toBase64() })).then(written, fail);
    },
    close,
    get key() {
      return key;
    },
    get problem() {
      return problem;
    },
  };
};

export const pinnedDialer: Dialer = {
  dial,
  checkFor: (origin) =>
    new Promise((resolve) => {
      const probe = dial(origin, "ca");
      probe.listen({ received: () => {}, closed: () => resolve("learn") });
      probe.send(new Uint8Array(), () => {
        resolve("ca");
        probe.close();
      });
    }),
};
