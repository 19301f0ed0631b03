// User units, by systemd.service(5), systemd.exec(5) and systemd.syntax(7).
import { hostCommand, type Manager, type Place, plain, type ServiceDefinition, type Step } from "./definition.ts";

type Display = NonNullable<ServiceDefinition["display"]>;

/** With these, a program would find the user's real screen in place of the invisible one. */
const DESKTOP_VARIABLES = [
  "WAYLAND_DISPLAY",
  "WAYLAND_SOCKET",
  "XDG_SESSION_TYPE",
  "GDK_BACKEND",
  "QT_QPA_PLATFORM",
  "SDL_VIDEODRIVER",
  "MOZ_ENABLE_WAYLAND",
  "ELECTRON_OZONE_PLATFORM_HINT",
];

const quoted = (text: string): string => `"${plain(text).replaceAll(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;

function execStart(argv: readonly string[]): string {
  // systemd refuses quotes and backslashes in a program's own path, and reads no `$$` there.
  const words = /["'\\$]/.test(argv[0] ?? "") ? ["/bin/sh", "-c", 'exec "$@"', "sh", ...argv] : argv;
  return `ExecStart=${words.map((word) => quoted(word).replaceAll("$", "$$$$")).join(" ")}`;
}

function environment(env: Record<string, string>, display: Display | undefined): string[] {
  const all = { ...env, ...(display && { DISPLAY: `:${display.number}`, XAUTHORITY: display.cookieFile }) };
  return [
    ...Object.entries(all).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
    ...(display ? [`UnsetEnvironment=${DESKTOP_VARIABLES.join(" ")}`] : []),
  ];
}

function unit(sections: Record<string, readonly string[]>): string {
  const texts = Object.entries(sections).map(([name, lines]) => `[${name}]\n${lines.join("\n")}\n`);
  return ["# `tau service install` writes this file anew. Keep changes in a drop-in.\n", ...texts].join("\n");
}

export function unitNames({ isDefaultFolder, digest }: Place): Record<"host" | "display" | "window", string> {
  const stem = isDefaultFolder ? "tau" : `tau-${digest}`;
  return { host: `${stem}.service`, display: `${stem}-display.service`, window: `${stem}-window.service` };
}

export const systemctl = (...args: string[]): Step => ({ argv: ["systemctl", "--user", ...args] });

export function systemd(place: Place): Manager {
  const names = unitNames(place);
  const folder = `${place.env.XDG_CONFIG_HOME || `${place.home}/.config`}/systemd/user`;
  const budget = ["StartLimitIntervalSec=60", "StartLimitBurst=10"];
  const restarting = ["Restart=on-failure", "RestartSec=2"];

  const hostUnit = (definition: ServiceDefinition): string =>
    unit({
      Unit: [
        "Description=Tau's host",
        ...budget,
        ...(definition.display ? [`Wants=${names.display}`, `After=${names.display}`] : []),
      ],
      Service: [
        "Type=exec",
        execStart(hostCommand(definition)),
        ...environment(definition.env, definition.display),
        ...restarting,
        "# Tau ends what it started, but leaves an editor that it opened for the user.",
        "KillMode=process",
        "TimeoutStopSec=20",
        "# An agent's build that runs out of memory must not end every thread.",
        "OOMPolicy=continue",
      ],
      Install: ["WantedBy=default.target"],
    });
  const displayUnit = ({ xvfb, number, cookieFile }: Display): string =>
    unit({
      Unit: ["Description=Tau's invisible display", "StopWhenUnneeded=yes", ...budget],
      Service: [
        "Type=exec",
        execStart([
          xvfb,
          `:${number}`,
          "-auth",
          cookieFile,
          ..."-screen 0 1920x1080x24 -nolisten tcp -noreset".split(" "),
        ]),
        ...restarting,
      ],
    });
  const windowUnit = ({ env, display }: ServiceDefinition, command: readonly string[]): string => {
    const { ELECTRON_RUN_AS_NODE: _, ...asElectron } = env;
    const both = `${names.display} ${names.host}`;
    return unit({
      Unit: ["Description=Tau's window on the invisible display", `BindsTo=${both}`, `After=${both}`, ...budget],
      Service: [
        "Type=exec",
        execStart([...command, "--ozone-platform=x11"]),
        ...environment({ ...asElectron, TAU_NO_FOCUS: "1" }, display),
        ...restarting,
      ],
    });
  };

  const optional = (step: Step): Step => ({ ...step, mayFail: true });
  // Otherwise systemd would refuse for a minute after several crashes in a row.
  const forgive = optional(systemctl("reset-failed", names.host));
  return {
    name: "systemd",
    probe: systemctl("show", "--property=Version"),
    unreachable: "Your systemd user manager cannot be reached. Without one, have your own init run `tau host`.",
    files(definition) {
      const { display } = definition ?? {};
      return [
        { path: `${folder}/${names.host}`, text: definition && hostUnit(definition) },
        { path: `${folder}/${names.display}`, text: display && displayUnit(display) },
        {
          path: `${folder}/${names.window}`,
          text: definition && display?.window && windowUnit(definition, display.window),
        },
      ];
    },
    register: [
      systemctl("daemon-reload"),
      systemctl("enable", names.host),
      optional({ argv: ["loginctl", "--no-ask-password", "enable-linger", `${place.uid}`] }),
    ],
    unregister: [systemctl("disable", names.host), systemctl("stop", names.display)].map(optional),
    forget: [optional(systemctl("daemon-reload"))],
    start: [forgive, systemctl("start", names.host)],
    stop: [systemctl("stop", names.host)],
    // The caller may be the host, or may run in one of its terminals.
    restart: [forgive, systemctl("restart", "--no-block", names.host)],
  };
}
