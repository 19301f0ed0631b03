import { buildIfStale } from "../../.scripts/building.ts";
import { ensureChromium } from "../../.scripts/chromium.ts";

export default async function setup(): Promise<void> {
  ensureChromium();
  await buildIfStale();
}
