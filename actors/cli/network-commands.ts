import { resolve } from "node:path";
import { Argument, type Command } from "commander";
import type { Peer } from "../../machines/protocol/actor.ts";
import { network, type NetworkSettings, type NetworkView } from "../../machines/protocol/network.ts";
import { Refusal } from "../../machines/protocol/refusal.ts";
import { formatTime, print, printJson, printList, printTable, tell } from "./output.ts";

const NETWORKS = ["lan", "tailscale"] as const;
type NetworkName = (typeof NETWORKS)[number];

interface Choices {
  json?: boolean;
  port?: number;
  proxyPort?: number;
  proxy?: string | false;
  cert?: string | false;
  key?: string;
  announce?: boolean;
}

function changeIn({ port, proxyPort, proxy, cert, key, announce }: Choices): Partial<NetworkSettings> {
  if (key !== undefined && typeof cert !== "string")
    throw new Refusal("invalid", "--key can only be used with --cert.");
  const certificate = typeof cert === "string" ? { cert: resolve(cert), key: resolve(key ?? cert) } : cert;
  return {
    port,
    proxyPort,
    announce,
    proxyUrl: proxy === false ? null : proxy,
    certificate: certificate === false ? null : certificate,
  };
}

function adviceFor({ endpoints, settings }: NetworkView): string {
  if (endpoints.some(({ trusted }) => trusted)) return "`tau pair` prints a link for a device.";
  const serve = `\`${settings.tailscale ? "" : "tau network on tailscale && "}tailscale serve --bg ${settings.proxyPort}\``;
  return [
    "`tau pair` prints a link for a device. Another computer that runs Tau needs no further setup.",
    "A browser needs a trusted certificate. Without one it shows a warning, cannot detect an intercepted connection, and cannot install Tau or get push notifications.",
    `To get one, run ${serve}, or \`tau network set --cert FILE --key FILE\`.`,
  ].join("\n");
}

function show(view: NetworkView): void {
  const { settings, listeners, endpoints, certificate, pin } = view;
  const issuer = certificate?.own ? `yours, from ${certificate.issuer}` : "self-signed";
  const rows = [
    ["Local network", settings.lan ? `on, ${settings.announce ? "announced" : "not announced"}` : "off"],
    ["Tailscale", settings.tailscale ? "on" : "off"],
    ...listeners.map(({ trust, at }) =>
      trust === "proxy" ? ["Proxy listener", `http://${at}`] : ["TLS listener", at],
    ),
    pin && ["Key", pin],
    certificate && ["Certificate", `${issuer}, until ${formatTime(certificate.expiresAt)}`],
    certificate && ["SHA-256", certificate.fingerprint],
  ];
  printTable(rows.filter((row) => Array.isArray(row)));
  print("");
  printTable([
    ...endpoints.map(({ url, label, trusted }) => [url, trusted ? `${label} (trusted certificate)` : label]),
    [view.loopback, "This machine only"],
  ]);
  if (endpoints.length > 0) tell(`\n${adviceFor(view)}`);
  else if (view.problems.length === 0 && listeners.length === 0)
    tell("\n`tau network on lan` or `tau network on tailscale` lets other devices ask to pair.");
}

function withChoices(command: Command): Command {
  return command
    .option("--port <number>", "the HTTPS port (default: 7470)", Number)
    .option("--cert <file>", "your own certificate and its chain, in PEM, for browsers")
    .option("--key <file>", "its private key, unless that is in the same file")
    .option("--no-cert", "go back to the self-signed certificate")
    .option("--proxy <url>", "the https:// address of your own reverse proxy")
    .option("--no-proxy", "remove the proxy's address")
    .option("--proxy-port <number>", "the local port that a proxy forwards to (default: 7471)", Number)
    .option("--announce", "announce this computer on the local network with Bonjour")
    .option("--no-announce", "do not announce it")
    .option("--json", "print the result as `status --json` does");
}

export function addNetworkCommands(program: Command, reach: () => Promise<Peer>): void {
  const configure = async (change: Partial<NetworkSettings>, json?: boolean): Promise<void> => {
    const view = await (await reach()).ask(network, "configure", change);
    if (json) printJson(view);
    else show(view);
    for (const problem of view.problems) tell(`tau: ${problem}`);
    if (view.problems.length > 0) process.exitCode = 1;
  };
  const parent = program.command("network").description("show or change where other devices can reach this computer");
  parent
    .command("status", { isDefault: true })
    .description("show the listeners, addresses and certificate")
    .option("--json", "print { id, name, pin, settings, loopback, listeners, endpoints, certificate, problems }")
    .action(({ json }: Choices) => configure({}, json));
  withChoices(parent.command("on"))
    .description("listen on every interface (lan), or on Tailscale's and for Tailscale Serve")
    .addArgument(new Argument("<way>").choices(NETWORKS))
    .action((way: NetworkName, choices: Choices) => configure({ ...changeIn(choices), [way]: true }, choices.json));
  parent
    .command("off")
    .description("turn off one kind of access, or all of them and your proxy; devices stay paired")
    .addArgument(new Argument("[way]").choices(NETWORKS))
    .action((way?: NetworkName) =>
      configure(way ? { [way]: false } : { lan: false, tailscale: false, proxyUrl: null }),
    );
  withChoices(parent.command("set"))
    .description("change the ports, the certificate, your proxy or the announcement")
    .action((choices: Choices) => configure(changeIn(choices), choices.json));
  parent
    .command("discover")
    .description("find other computers that run Tau on the local network")
    .option("--json", "print [{ id, name, pin, endpoints }]")
    .action(async ({ json }: Choices) => {
      const found = await (await reach()).ask(network, "discover", {});
      const nothing = "No other computer was found. Run `tau network on lan` on the one that you are looking for.";
      printList(found, json, ({ name, endpoints, pin }) => [name, endpoints[0]?.url ?? "", pin], nothing);
    });
}
