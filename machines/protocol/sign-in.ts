// Signing in to a model provider. Secrets travel one way: no reply, event or stored receipt holds one.
import * as z from "zod/mini";
import { type Address, command, repeatable, wholeFeed } from "./actor.ts";
import { signInMethod } from "./models.ts";

export const signInRequest = z.object({ provider: z.string(), method: signInMethod });
export type SignInRequest = z.infer<typeof signInRequest>;

/** Something to read, a page to open, or a code to enter there. */
export const signInNote = z.object({ text: z.string(), url: z.optional(z.string()), code: z.optional(z.string()) });
export type SignInNote = z.infer<typeof signInNote>;

export const signInPrompt = z.object({
  id: z.string(),
  message: z.string(),
  secret: z.boolean(),
  placeholder: z.optional(z.string()),
  options: z.optional(z.array(z.object({ id: z.string(), label: z.string(), description: z.optional(z.string()) }))),
});
export type SignInPrompt = z.infer<typeof signInPrompt>;

export const signInStep = z.discriminatedUnion("type", [
  z.object({ type: z.literal("noted"), note: signInNote }),
  z.object({ type: z.literal("prompted"), prompt: signInPrompt }),
  z.object({ type: z.literal("withdrawn") }),
]);
export type SignInStep = z.infer<typeof signInStep>;

const signInView = z.object({
  /** The id of the command that started it. */
  attempt: z.optional(z.string()),
  status: z.enum(["idle", "working", "asking", "done", "failed"]),
  notes: z.array(signInNote),
  prompt: z.optional(signInPrompt),
  reason: z.optional(z.string()),
});
export type SignInView = z.infer<typeof signInView>;

export const signInProtocol = {
  feed: wholeFeed("write", signInView),
  messages: {
    /** Ends an attempt that is still open. */
    start: command("write", signInRequest.shape),
    answer: command("write", { prompt: z.string(), text: z.string().check(z.maxLength(20_000)) }),
    cancel: repeatable("write", { attempt: z.string() }),
    "sign-out": command("write", { provider: z.string() }),
  },
};

export function signInTo(runtime: string): Address<typeof signInProtocol> {
  return { path: `sign-in/${runtime}`, protocol: signInProtocol };
}
