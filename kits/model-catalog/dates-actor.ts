import { messageOf, Refusal } from "tau/kit";
import { serve, services } from "tau/kit/host";
import * as z from "zod/mini";
import type { KitHost } from "../common/host-api.ts";
import { modelDates } from "./dates-protocol.ts";
import { fetchFile, NO_FILE } from "./fetch-file.ts";
import { datesFor, datesIn } from "./release-dates.ts";
import { datesAddress } from "./source.ts";

const FRESH_MS = 86_400_000;
const MAX_BYTES = 30_000_000;
const KEY = "release-dates";

const copy = z.object({ url: z.string(), at: z.number(), dates: z.record(z.string(), z.number()) });

/** Fetches only when it is asked to, and then at most once a day. */
export function serveDates({ peer, store, signal }: KitHost): ReturnType<typeof serve> {
  const settings = (): Promise<Record<string, unknown>> => peer.ask(services, "settings", {});
  let updating: Promise<void> | undefined;

  async function update(): Promise<void> {
    const url = datesAddress(await settings(), process.env);
    const kept = await store.read(KEY, copy);
    if (!url || (kept?.url === url.href && Math.abs(Date.now() - kept.at) < FRESH_MS)) return;
    const bytes = await fetchFile(url, MAX_BYTES, signal);
    if (!bytes) throw new Error(NO_FILE);
    await store.write(KEY, { url: url.href, at: Date.now(), dates: datesIn(new TextDecoder().decode(bytes)) });
  }

  return serve(modelDates.protocol, {
    async known({ models }) {
      const kept = await store.read(KEY, copy);
      return kept && (await settings()).releaseDates !== false ? datesFor(models, kept.dates) : {};
    },
    update: () =>
      (updating ??= update()
        .catch((error: unknown) => {
          const cause = error instanceof SyntaxError ? "It is not JSON." : messageOf(error);
          throw new Refusal("failed", `The list of release dates could not be fetched. ${cause}`);
        })
        .finally(() => (updating = undefined))),
  });
}
