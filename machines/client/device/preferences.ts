import * as z from "zod/mini";
import { type DeviceStorage, StoredValue } from "./device-storage.ts";

/** This device's own choices: each with its title and its options, of which the first is the default. */
export const PREFERENCES = {
  theme: { title: "Theme", options: { system: "System", light: "Light", dark: "Dark" } },
  transcriptDetail: {
    title: "Transcript detail",
    options: { focused: "Focused", detailed: "Detailed", everything: "Everything" },
  },
  sendShortcut: {
    title: "Send with",
    options: { enter: "Enter", multiline: "Mod+Enter once there are several lines", modEnter: "Mod+Enter" },
  },
  whileRunning: {
    title: "Sending while the agent works",
    options: { queue: "Queues a follow-up", steer: "Steers the turn" },
  },
  editingKeys: { title: "Editing keys", options: { standard: "Standard", readline: "Readline", vim: "Vim" } },
  composerFold: { title: "Message box when scrolling up", options: { fold: "Folds to one line", stay: "Stays open" } },
} as const;

export type PreferenceKey = keyof typeof PREFERENCES;
export type Preference<Key extends PreferenceKey> = keyof (typeof PREFERENCES)[Key]["options"] & string;
export type Preferences = { readonly [Key in PreferenceKey]: StoredValue<Preference<Key>> };

export function loadPreferences(storage: DeviceStorage): Preferences {
  const entries = Object.entries(PREFERENCES).map(([key, { options }]) => {
    const values = Object.keys(options);
    return [key, new StoredValue(storage, `tau.preference.${key}`, z.enum(values), values[0] ?? "")];
  });
  return Object.fromEntries(entries) as Preferences;
}
