// A LaunchAgent, by launchd.plist(5) and launchctl(1).
import { hostCommand, type Manager, type Place, type ServiceDefinition, type Step, xmlText } from "./definition.ts";

const string = (text: string): string => `<string>${xmlText(text)}</string>`;

function plist(label: string, definition: ServiceDefinition, log: string): string {
  const variables = Object.entries(definition.env).map(([name, value]) => `<key>${name}</key>${string(value)}`);
  // Without Interactive, launchd throttles the job's processor and disk time, and with it each agent's.
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key>
  <array>
    ${hostCommand(definition).map(string).join("\n    ")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join("\n    ")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ProcessType</key><string>Interactive</string>
  <key>ExitTimeOut</key><integer>20</integer>
  <key>StandardErrorPath</key>${string(log)}
</dict>
</plist>
`;
}

export function launchd({ isDefaultFolder, digest, home, uid, stateFolder }: Place): Manager {
  const label = isDefaultFolder ? "tau.host" : `tau.host.${digest}`;
  const path = `${home}/Library/LaunchAgents/${label}.plist`;
  const [domain, target] = [`gui/${uid}`, `gui/${uid}/${label}`];
  const launchctl = (...args: string[]): Step => ({ argv: ["/bin/launchctl", ...args] });
  const unload = { ...launchctl("bootout", target), mayFail: true };
  const load = launchctl("bootstrap", domain, path);
  return {
    name: "launchd",
    probe: launchctl("print-disabled", domain),
    unreachable: "A LaunchAgent needs you to be logged in at this Mac's own screen.",
    files: (definition) => [{ path, text: definition && plist(label, definition, `${stateFolder}/service.log`) }],
    register: [launchctl("enable", target)],
    unregister: [],
    forget: [],
    start: [{ ...load, mayFail: true }, launchctl("kickstart", target)],
    stop: [unload],
    // Only loading reads the file, and loading fails while the old job is still stopping.
    restart: [unload, { ...load, tries: 50 }],
  };
}
