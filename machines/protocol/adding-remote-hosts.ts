import * as z from "zod/mini";
import { command, repeatable, wholeFeed } from "./actor.ts";
import { deviceName, grant } from "./frames.ts";
import { hostIdentity, keyPin } from "./network.ts";
import { remoteHostInfo, remoteHostName } from "./remote-hosts.ts";

const attempt = z.object({
  /** The id of the `add` that began it. */
  id: z.string(),
  /** Set while the remote host's owner is being asked, who should see the same digits. */
  digits: z.optional(z.string()),
  /** There is no pairing link to prove who the other end is, so the user here must confirm that the digits match. */
  unconfirmed: z.boolean(),
});
/** An attempt to add a remote host that is under way. */
export type Attempt = z.infer<typeof attempt>;

const addHostRequest = z.object({
  /** A pairing link, an address, or `ssh://[user@]host[:port]`. */
  target: z.string().check(z.trim(), z.minLength(1, "it is empty"), z.maxLength(4000)),
  /** With an address: the key that discovery found there. */
  pin: z.optional(keyPin),
  name: z.optional(remoteHostName),
  /** Also asks for a companion device. */
  agents: z.boolean(),
  /** With SSH: the shell command that runs `tau` on the remote host. */
  tau: z.optional(z.string().check(z.minLength(1), z.maxLength(1000))),
});
/** What the user has entered to add a remote host. */
export type AddHostRequest = z.infer<typeof addHostRequest>;

/** The address of the actor that pairs this host with a remote host. */
export const addingRemoteHosts = {
  path: "machines/adding",
  protocol: {
    feed: wholeFeed("owner", z.array(attempt)),
    messages: {
      /** Answers once the remote host is saved. */
      add: command("owner", addHostRequest.shape, remoteHostInfo),
      confirm: repeatable("owner", { attempt: z.string() }),
      cancel: repeatable("owner", { attempt: z.string() }),
    },
  },
};

/** What `tau machine admit` serves over SSH. Anyone who can log in there owns that host, so no approval is needed. */
export const sshAdmission = {
  path: "doorway",
  protocol: {
    messages: {
      identity: repeatable("owner", {}, hostIdentity),
      admit: repeatable("owner", { name: deviceName, companion: z.optional(deviceName) }, grant),
    },
  },
};

/** The marker that `tau` prints between any output of the shell and the first packet. */
export const SSH_MARK = "<tau-link>";
