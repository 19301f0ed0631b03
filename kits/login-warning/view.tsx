import type { Contribution } from "tau/kit";
import { composerGates, deferred, Draft, effects, modelBadges, type Workbench } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";

const Warning = deferred(() => import("./dialog.tsx"));

const VENDORS = new Map([
  ["anthropic", "Anthropic"],
  ["google-ai-ultra", "Google"],
  // These are the ids under which extensions register Google's logins.
  ["google-gemini-cli", "Google"],
  ["google-antigravity", "Google"],
]);

/** A vendor's own agent is one of its apps, so only Pi's logins count. */
const vendorOf = (runtime: string, model: ComposerState["model"]): string | undefined =>
  runtime === "pi" && model?.subscription ? VENDORS.get(model.provider) : undefined;

let dismiss: (() => void) | undefined;

function ask({ overlay }: Workbench, vendor: string): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  overlay.set(<Warning vendor={vendor} accept={() => resolve(true)} />);
  // Closing the dialog in any way counts as a no, unless a yes follows in the same click.
  const stop = overlay.subscribe(() => queueMicrotask(() => resolve(false)));
  dismiss = () => overlay.set(undefined);
  return promise.finally(() => {
    stop();
    dismiss = undefined;
  });
}

export default [
  composerGates.of(async (workbench, { runtime, model, draft }) => {
    const { host } = workbench.config;
    const vendor = vendorOf(runtime, model);
    const entry = `tau.login-warning/${model?.provider}`;
    if (!vendor || Draft.contentOf(draft).shell || host.get("kitSettings")?.[entry] === true) return true;
    const accepted = await ask(workbench, vendor);
    if (accepted) workbench.attempt(() => host.write("host", { key: "kitSettings", entry }, true));
    return accepted;
  }),
  modelBadges.of(({ runtime, model }) => {
    const vendor = vendorOf(runtime, model);
    return vendor ? { label: "Restricted", about: `${vendor} allows this sign-in only in its own apps.` } : undefined;
  }),
  effects.of(() => () => dismiss?.()),
] satisfies Contribution[];
