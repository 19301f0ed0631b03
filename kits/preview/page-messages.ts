import { Refusal } from "tau/kit";
import { serve } from "tau/kit/host";
import { pick } from "./elements.ts";
import { logUnlessGone } from "./failures.ts";
import { type ActionResult, pageMessages } from "./protocol.ts";
import type { ThreadPage } from "./thread-page.ts";
import { playAll } from "./user-input.ts";
import type { Visit } from "./visit.ts";

const KEPT_BATCHES = 20;

/** What a client may do with a thread's page. */
export function servePage(of: ThreadPage): ReturnType<typeof serve> {
  const batches = new Map<string, Promise<ActionResult>>();
  const visit = (): Visit => {
    if (!of.life.value) throw new Refusal("not-found", "The page has closed.");
    return of.life.value;
  };
  return serve(
    { messages: pageMessages },
    {
      frame: ({ seen }) => of.front.cast.next(seen),
      input({ batch, events }) {
        const playing = batches.get(batch) ?? playAll(of.front.page, events);
        batches.set(batch, playing);
        if (events.some(({ type }) => type !== "move" && type !== "wheel" && type !== "aim"))
          of.life.value?.profile.saveSoon();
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
      give: ({ id, ...answer }) => of.front.requests.answer(id, answer),
      copied: () => visit().copied,
      download: ({ id, start }) => visit().downloads.read(id, start),
      "dismiss-download": ({ id }) => visit().downloads.remove(id),
      async pick(aim) {
        const { page, cast } = of.front;
        // While it takes a cropped screenshot, Chromium may send that as a frame.
        return pick(page, aim).finally(() => cast.restart());
      },
      console: () => of.log.lines,
      "clear-console": () => of.log.clear(),
      close: () => (of.status.isPopUp ? of.front.page.close() : of.life.end()),
    },
  );
}
