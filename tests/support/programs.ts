import { execFileSync } from "node:child_process";
import { existsSync, globSync } from "node:fs";
import { inRoot } from "../../.config/paths.ts";
import { aptInstall, ensureWholeChromium, findProgram } from "../../.scripts/chromium.ts";

/** Each program, with its Debian package. */
const DEBIAN = {
  bash: "bash",
  zsh: "zsh",
  fish: "fish",
  python3: "python3",
  "systemd-analyze": "systemd",
  Xvfb: "xvfb",
  xdpyinfo: "x11-utils",
  xdotool: "xdotool",
  openbox: "openbox",
  import: "imagemagick",
  xedit: "x11-apps",
  ip: "iproute2",
  openssl: "openssl",
  ssh: "openssh-client",
  certutil: "libnss3-tools",
  bwrap: "bubblewrap",
  socat: "socat",
  rg: "ripgrep",
  direnv: "direnv",
  "git-crypt": "git-crypt",
  "git-lfs": "git-lfs",
  javac: "default-jdk-headless",
  "firefox-esr": "firefox-esr",
  WebKitWebDriver: "webkit2gtk-driver",
};
/** The same for what is not on the PATH. */
const FILES = {
  zeroconf: ["/usr/lib/python3/dist-packages/zeroconf", "python3-zeroconf"],
  sshd: ["/usr/sbin/sshd", "openssh-server"],
  faketime: ["/usr/lib/*/faketime/libfaketimeMT.so.1", "libfaketime"],
} as const;

/** Installs those that are missing, once before the system tests: a test must not find one half installed. */
export function setup(): void {
  const missing = [
    ...Object.entries(DEBIAN).flatMap(([name, debian]) => (findProgram(name) ? [] : [debian])),
    ...Object.values(FILES).flatMap(([pattern, debian]) => (globSync(pattern).length > 0 ? [] : [debian])),
  ];
  if (missing.length > 0) aptInstall(...missing);
  ensureWholeChromium();
  geckodriver();
}

export function installed(name: keyof typeof FILES): string {
  const [found] = globSync(FILES[name][0]);
  if (!found) throw new Error(`${name} is not installed, and could not be.`);
  return found;
}

export function program(name: keyof typeof DEBIAN): string {
  const found = findProgram(name);
  if (!found) throw new Error(`${name} is not installed, and could not be.`);
  return found;
}

function fromCondaForge(name: string, version: string, command = name): string {
  const prefix = inRoot(`.cache/${name}-${version}`);
  const create = ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", `${name}=${version}`];
  if (!existsSync(`${prefix}/bin/${command}`)) execFileSync("micromamba", create);
  return `${prefix}/bin/${command}`;
}

export const powerShell = (): string => fromCondaForge("powershell", "7.6.6", "pwsh");
export const mise = (): string => fromCondaForge("mise", "2026.4.3");
/** Debian's would install a service. */
export const caddy = (): string => fromCondaForge("caddy", "2.11.2");
export const geckodriver = (): string => fromCondaForge("geckodriver", "0.37.1");
