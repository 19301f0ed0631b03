// What Tailscale's own program says. Tau only reads: the user sets Serve up.
import * as z from "zod/mini";
import type { Proxied } from "../../../machines/host/network/plan.ts";
import { findProgram } from "../../system/programs.ts";
import { runProgram } from "../../system/run-process.ts";

const MAC_APP = "/Applications/Tailscale.app/Contents/MacOS/Tailscale";

const status = z.object({ Self: z.object({ DNSName: z.string().check(z.regex(/^[\w.-]{1,254}$/)) }) });
const handlers = z.record(z.string(), z.object({ Proxy: z.optional(z.string()) }));
const serving = z.object({
  TCP: z.record(z.string(), z.object({ HTTPS: z.optional(z.boolean()) })),
  Web: z.record(z.string(), z.object({ Handlers: z.optional(handlers) })),
  AllowFunnel: z.optional(z.record(z.string(), z.boolean())),
});

export interface Tailnet {
  readonly magicDns?: string;
  readonly served: readonly Proxied[];
}

/** The HTTPS sites in Serve's configuration whose root leads to that port on loopback. */
export function servedAt(port: number, configuration: unknown): Proxied[] {
  const found = serving.safeParse(configuration).data;
  const target = new RegExp(`^(http://)?(127\\.0\\.0\\.1|localhost):${port}/?$`);
  return Object.entries(found?.Web ?? {}).flatMap(([site, { Handlers }]) => {
    const url = URL.parse(`https://${site}`);
    if (!url || !found?.TCP[url.port || "443"]?.HTTPS || !target.test(Handlers?.["/"]?.Proxy ?? "")) return [];
    return { url: url.origin, label: found.AllowFunnel?.[site] ? "Tailscale Funnel, public" : "Tailscale Serve" };
  });
}

/** `undefined` where Tailscale is missing, or does not answer. */
export async function askTailscale(env: NodeJS.ProcessEnv, proxyPort: number): Promise<Tailnet | undefined> {
  const program = findProgram("tailscale", env) ?? MAC_APP;
  const ask = (...args: string[]): Promise<unknown> =>
    // Without the variable, the Mac app's program opens its window unless it finds a terminal.
    runProgram([program, ...args], { env: { ...env, TAILSCALE_BE_CLI: "1" }, deadlineMs: 5000 })
      .then(({ stdout, failure }): unknown => (failure ? undefined : JSON.parse(stdout)))
      .catch(() => undefined);
  const [state, serve] = await Promise.all([
    ask("status", "--json", "--peers=false"),
    ask("serve", "status", "--json"),
  ]);
  if (state === undefined || serve === undefined) return undefined;
  const magicDns = status.safeParse(state).data?.Self.DNSName.replace(/\.$/, "");
  return { magicDns, served: servedAt(proxyPort, serve) };
}
