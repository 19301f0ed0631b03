import { expect } from "vitest";
import { audit, STILL } from "../support/audit.ts";
import { journey } from "../support/journey.ts";
import { standInFor } from "../support/providers.ts";

journey(
  "Service Tier: the tier chosen in a draft is sent in its requests, even after a restart",
  async ({ box, visit }) => {
    standInFor(box, "openai");
    const tau = await visit(undefined, STILL);
    await tau.button("Model: Stand-in").waitFor();
    await tau.button("More").click();
    await tau.choose("Service tier", "Priority");
    await tau.button("Service tier: Priority").waitFor();
    await audit(tau, "a chosen tier");
    await tau.say("One");
    await tau.shows("You said: One");
    await tau.settled();
    const thread = new URL(tau.page.url()).searchParams.get("thread")!;

    await box.tau("quit");
    await box.tau("run", "--thread", thread, "Two");
    await box.tau("run", "--thread", thread, "--model", "scripted/first", "No tiers here");
    await box.tau("run", "Another thread");
    expect(box.model.requests.map(({ model, tier }) => [model, tier])).toEqual([
      ["stand-in", "priority"],
      ["stand-in", "priority"],
      ["first", undefined],
      ["stand-in", undefined],
    ]);
  },
);
