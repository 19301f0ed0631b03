import * as z from "zod/mini";
import { access } from "./actor.ts";
import { refusalCode } from "./refusal.ts";

/** Raised when two builds can no longer understand each other. */
export const PROTOCOL_VERSION = 2;

/** In place of a device's id, for a program that has read `host.json`. */
export const HOST_TOKEN = "host";

const name = z.string().check(z.maxLength(256));
const secret = z.string().check(z.minLength(32), z.maxLength(128));

/** One line of text, without control characters or characters that reverse its direction. */
export const deviceName = z.string().check(
  z.overwrite((text) =>
    text
      .replaceAll(/[\s\p{Cc}\p{Bidi_Control}]+/gu, " ")
      .trim()
      .slice(0, 80),
  ),
  z.minLength(1, "A name cannot be empty."),
);

const credential = z.object({
  token: secret,
  signIn: z.optional(z.object({ code: name, token: secret, name: deviceName })),
});
/** With the code of a sign-in link, a browser can have a token that it made itself accepted. */
export type Credential = z.infer<typeof credential>;

const hello = z.object({
  is: z.literal("hello"),
  version: z.int(),
  credential: z.optional(credential),
  client: z.optional(name),
});

const rejection = z.object({ is: z.literal("rejected"), reason: z.enum(["version", "signed-out"]) });
export type RejectionReason = z.infer<typeof rejection>["reason"];

export const preset = z.enum(["read", "write"]);
/** What a paired device may do: Read only, or Full. It is never an owner. */
export type Preset = z.infer<typeof preset>;

export const grant = z.object({ device: name, access: preset, token: secret, companionToken: z.optional(secret) });
export type Grant = z.infer<typeof grant>;

const pairingRefusal = z.enum(["version", "bad-link", "busy", "denied", "expired", "failed"]);
export type PairingRefusal = z.infer<typeof pairingRefusal>;

const position = z.object({ epoch: name, seq: z.int() });
/** How far a watcher has got. `epoch` changes whenever the feed is created again. */
export type Position = z.infer<typeof position>;

const refusal = { code: refusalCode, message: z.string() };
/** An address may end in a folder's path. */
const address = z.string().check(z.maxLength(4200));
const event = { to: address, type: name, payload: z.unknown() };

export const frame = z.discriminatedUnion("is", [
  hello,
  /** `renewed` says that the token that came with the sign-in code is the one to keep. */
  z.object({ is: z.literal("welcome"), access, device: name, renewed: z.optional(z.boolean()) }),
  rejection,
  z.object({ is: z.literal("ping") }),
  z.object({ is: z.literal("pong") }),

  /** Sent instead of a hello. */
  z.object({
    is: z.literal("pair"),
    version: z.int(),
    name: deviceName,
    code: z.optional(name),
    companion: z.optional(deviceName),
  }),
  z.object({ is: z.literal("pair-commitment"), commitment: secret }),
  /** `bound` says that the device saw the host's key. */
  z.object({ is: z.literal("pair-nonce"), nonce: secret, bound: z.boolean() }),
  z.object({ is: z.literal("pair-reveal"), nonce: secret }),
  z.object({ is: z.literal("pair-granted"), grant }),
  z.object({ is: z.literal("pair-refused"), reason: pairingRefusal }),

  z.object({ is: z.literal("send"), ...event }),
  z.object({ is: z.literal("ask"), id: name, ...event }),
  z.object({ is: z.literal("reply"), id: name, value: z.optional(z.unknown()) }),
  z.object({ is: z.literal("refused"), id: name, ...refusal }),

  z.object({ is: z.literal("watch"), watch: z.int(), to: address, since: z.optional(position) }),
  z.object({ is: z.literal("unwatch"), watch: z.int() }),
  z.object({ is: z.literal("snapshot"), watch: z.int(), at: position, state: z.unknown() }),
  z.object({ is: z.literal("event"), watch: z.int(), seq: z.int(), event: z.unknown() }),
  z.object({ is: z.literal("ended"), watch: z.int(), ...refusal }),
]);
export type Frame = z.infer<typeof frame>;
export type FrameOf<Kind extends Frame["is"]> = Extract<Frame, { is: Kind }>;

export const PING_INTERVAL_MS = 20_000;
