import type { Manifest } from "../../../machines/kit/manifest.ts";
import type { Served } from "../../../transports/served.ts";

/** A paired device must not gain access to other machines through a kit that can reach them. */
export function restrictToOwner({ permissions, forDevices = [] }: Manifest, path: string, actor: Served): Served {
  const isOpen = forDevices.some((open) => (open.endsWith("/") ? path.startsWith(open) : path === open));
  if (isOpen || !permissions.includes("machines")) return actor;
  const { messages, feed } = actor.protocol;
  return {
    ...actor,
    protocol: {
      messages: Object.fromEntries(Object.entries(messages).map(([type, one]) => [type, { ...one, access: "owner" }])),
      feed: feed && { ...feed, access: "owner" },
    },
  };
}
