import * as z from "zod/mini";
import { command, repeatable } from "./actor.ts";

const serviceStatus = z.object({
  /** The service manager of this computer, such as systemd. */
  manager: z.string(),
  /** Why no service can be installed here. */
  obstacle: z.optional(z.string()),
  /** The file that defines the service, while it is installed. */
  file: z.optional(z.string()),
  /** The running host is the service's. */
  serving: z.boolean(),
  /** The service keeps running after the user's last logout. */
  outlivesLogin: z.boolean(),
  offersDisplay: z.boolean(),
  /** The invisible display, such as `:100`. */
  display: z.optional(z.string()),
  /** The window on that display cannot start without an AppArmor profile. */
  needsSandboxProfile: z.boolean(),
  /** Why the computer could not be kept awake the last time. */
  awakeProblem: z.optional(z.string()),
});
export type ServiceStatus = z.infer<typeof serviceStatus>;

/** `waiting`: it takes over once no turn runs. `pending`: the change applies at its next restart. */
const installed = z.enum(["starting", "unchanged", "waiting", "pending"]);
export type Installed = z.infer<typeof installed>;

/** The address of the system service that keeps the host running. */
export const service = {
  path: "service",
  protocol: {
    messages: {
      status: repeatable("read", {}, serviceStatus),
      install: command("owner", { display: z.boolean() }, installed),
      /** The running host goes on until it is quit. */
      uninstall: command("owner", {}),
      "allow-sandbox": command("owner", {}),
    },
  },
};
