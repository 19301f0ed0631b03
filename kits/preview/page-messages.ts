import { serve } from "tau/kit/host";
import { logUnlessGone } from "./failures.ts";
import { type ActionResult, pageMessages } from "./protocol.ts";
import type { ThreadPage } from "./thread-page.ts";
import { playAll } from "./user-input.ts";

const KEPT_BATCHES = 20;

/** What a client may do with a thread's page. */
export function servePage(of: ThreadPage): ReturnType<typeof serve> {
  const batches = new Map<string, Promise<ActionResult>>();
  return serve(
    { messages: pageMessages },
    {
      frame: ({ seen }) => of.front.cast.next(seen),
      input({ batch, events }) {
        const playing = batches.get(batch) ?? playAll(of.front.page, events);
        batches.set(batch, playing);
        if (events.some(({ type }) => type !== "move" && type !== "wheel")) of.life.value?.profile.saveSoon();
        for (const old of [...batches.keys()].slice(0, -KEPT_BATCHES)) batches.delete(old);
        return playing;
      },
      async go({ to }) {
        const tab = of.front;
        await tab.answer(false);
        if (to === "reload") of.startAfresh();
        const method = ({ back: "goBack", forward: "goForward", reload: "reload" } as const)[to];
        // The status tells how it went.
        tab.page[method]().catch(
          logUnlessGone("Preview could not go back, forward or reload", /net::ERR_|Timeout|interrupted/),
        );
      },
      resize: ({ size }) => of.resize(size),
      fit: ({ size }) => (of.size.fits ? of.resize(size) : undefined),
      answer: ({ accept, text }) => of.front.answer(accept, text),
      console: () => of.log.lines,
      "clear-console": () => of.log.clear(),
      close: () => (of.status.isPopUp ? of.front.page.close() : of.life.end()),
    },
  );
}
