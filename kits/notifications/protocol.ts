import { repeatable, wholeFeed } from "tau/kit";
import * as z from "zod/mini";
import { inboxItem } from "../inbox/protocol.ts";

const key = (length: number) => z.string().check(z.regex(new RegExp(`^[\\w-]{${length}}$`), "not a push key"));

export const subscription = z.object({
  endpoint: z.string().check(z.maxLength(2000, "a push address can be up to 2,000 characters long")),
  keys: z.object({ p256dh: key(87), auth: key(22) }),
  /** The occasions that the device has switched off. */
  muted: z.array(z.string().check(z.maxLength(20))).check(z.maxLength(10)),
});
export type Subscription = z.infer<typeof subscription>;

export const SUBSCRIPTION_PREFIX = "subscription/";

/** Each message is about the device that sends it. */
export const push = {
  path: "kit/tau.notifications",
  protocol: {
    messages: {
      /** The public key that the host signs its pushes with. */
      "host-key": repeatable("write", {}, z.string()),
      /** Takes the place of the device's earlier subscription. */
      subscribe: repeatable("write", subscription.shape),
      unsubscribe: repeatable("write", {}),
      /** Why the last push to the device did not leave, if it did not. */
      failure: repeatable("write", {}, z.optional(z.string())),
      /** The user has that thread in front of them, so it needs no push notification. */
      seen: repeatable("write", { thread: z.string() }),
    },
  },
};

/** What there is to notify about while the inbox is off. It is `null` until the threads have been read. */
export const ownItems = {
  path: `${push.path}/items`,
  protocol: { feed: wholeFeed("read", z.nullable(z.array(inboxItem))), messages: {} },
};
