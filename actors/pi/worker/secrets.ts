import type { InlineExtension } from "@earendil-works/pi-coding-agent";
import { withoutSecrets } from "../../../machines/host/secrets.ts";

/** A provider may repeat a key that it refuses. Its error is stored and shown, so the key is taken out first. */
export const redactKeys: InlineExtension = {
  name: "tau-keys",
  factory(api) {
    api.on("message_end", async ({ message }, { modelRegistry }) => {
      if (message.role !== "assistant" || !message.errorMessage) return undefined;
      const key = await modelRegistry.getApiKeyForProvider(message.provider).catch(() => undefined);
      return { message: { ...message, errorMessage: withoutSecrets(message.errorMessage, [key]) } };
    });
  },
};
