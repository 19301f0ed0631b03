import { APP_ID } from "../actors/window/paths.ts";
import manifest from "../package.json" with { type: "json" };

const LENT = ["zod", "xstate", "lucide-react", "@types/node", "undici-types", "@types/react", "csstype"];
const TYPED = ["dist/types", ...LENT.map((name) => `node_modules/${name}`)];
const putBack = (from: string, ...filter: string[]): object => ({ from, to: `app/${from}`, filter });

export interface Publisher {
  /** The folder that will hold the installers and their `latest*.yml`. Without it, the app never looks for updates. */
  readonly feed?: string;
  /** A deb must name both. */
  readonly homepage?: string;
  readonly maintainer?: string;
}

export function packaging({ feed, homepage, maintainer }: Publisher): Record<string, unknown> {
  // On Linux the feed's checksum is all that vouches for an update.
  if (feed && URL.parse(feed)?.protocol !== "https:") throw new Error(`The update feed ${feed} is no https address.`);
  return {
    appId: APP_ID,
    productName: "Tau",
    electronVersion: manifest.devDependencies.electron,
    extraMetadata: { main: "dist/window.js", desktopName: `${APP_ID}.desktop`, ...(homepage && { homepage }) },
    directories: { output: ".cache/installers" },
    artifactName: "Tau-${version}-${arch}.${ext}",
    icon: "actors/main/icon.svg",
    files: ["dist", "LICENSE"],
    // electron-builder drops these from `files`. `tau kit new` points at the types, and Pi's system prompt at the rest.
    extraResources: [
      ...TYPED.map((from) => putBack(from, "**/*.d.{ts,cts,mts}", "**/package.json")),
      putBack("node_modules/@earendil-works/pi-coding-agent", "README.md", "examples/**"),
    ],
    // Pi's workers, esbuild, node-pty and Node's permission model all need real files.
    asar: false,
    npmRebuild: false,
    // The default AppImage runtime needs libfuse2, which Ubuntu no longer installs. This one is linked statically.
    toolsets: { appimage: "1.0.3" },
    // `null`, or electron-builder would make a feed of the repository's address.
    publish: feed ? { provider: "generic", url: feed } : null,
    electronFuses: {
      // The host, and all that it starts, is this binary in Node mode.
      runAsNode: true,
      // It also governs NODE_EXTRA_CA_CERTS, without which no model is reached behind a company's proxy.
      enableNodeOptionsEnvironmentVariable: true,
      enableNodeCliInspectArguments: false,
      grantFileProtocolExtraPrivileges: false,
      resetAdHocDarwinSignature: true,
    },
    // Updates on macOS come as the zip.
    mac: { target: ["dmg", "zip"], category: "public.app-category.developer-tools" },
    win: { target: "nsis" },
    nsis: { oneClick: true, perMachine: false },
    linux: {
      target: homepage && maintainer ? ["AppImage", "deb"] : ["AppImage"],
      // `tau` is the command's name.
      executableName: "tau-desktop",
      syncDesktopName: true,
      category: "Development",
      maintainer,
    },
    appImage: {
      // With a version in its name, each update would move it from under its AppArmor profile.
      artifactName: "Tau-${arch}.${ext}",
    },
  };
}
