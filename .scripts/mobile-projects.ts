// Generates the native projects from Capacitor's templates. Its CLI brings 90 packages, so it is fetched on first use.
import { cpSync, existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { spawnSync } from "cross-spawn";
import { inRoot } from "../.config/paths.ts";
import { MOBILE_PAGE } from "../.config/vite.mobile.ts";
import tau from "../package.json" with { type: "json" };

const FOLDER = inRoot(".cache/mobile/native");

const CONFIG = {
  appId: process.env.TAU_APP_ID ?? "app.tau.workbench",
  appName: "Tau",
  webDir: MOBILE_PAGE,
  // A debug build would otherwise write every call of a plugin, and so every token, to the system's log.
  loggingBehavior: "none",
  android: { webContentsDebuggingEnabled: false },
  plugins: { SystemBars: { insetsHandling: "native", initialViewportFitValueHint: "cover" } },
};

const PLIST_ENTRIES = `<!-- Tau -->
	<key>NSCameraUsageDescription</key>
	<string>Tau uses the camera to scan a pairing code, and to attach photos to a prompt.</string>
	<key>NSMicrophoneUsageDescription</key>
	<string>Tau uses the microphone if you record a video to attach to a prompt.</string>
	<key>NSPhotoLibraryAddUsageDescription</key>
	<string>Tau adds a picture to your library if you save one.</string>
	<key>NSLocalNetworkUsageDescription</key>
	<string>Tau finds and connects to your computers on this network.</string>
	<key>NSBonjourServices</key>
	<array><string>_tau._tcp</string></array>
	<key>UILaunchScreen</key>
	<dict/>
	<!-- End of Tau -->`;

const SPLASH = `<shape xmlns:android="http://schemas.android.com/apk/res/android">
    <solid android:color="@android:color/transparent" />
</shape>
`;

/** Each pattern also matches its own result, so a project can be updated. A template that has changed is an error. */
function edit(file: string, pattern: RegExp, replacement: string): void {
  const text = readFileSync(join(FOLDER, file), "utf8");
  if (text.search(pattern) < 0) throw new Error(`${file} has nothing that matches ${pattern}.`);
  writeFileSync(join(FOLDER, file), text.replace(pattern, replacement));
}

interface Platform {
  /** The arguments of `cap add`. */
  readonly flags: readonly string[];
  adjust(): void;
}

export const PLATFORMS: Record<string, Platform> = {
  android: {
    flags: [],
    adjust() {
      // A host speaks only TLS 1.3, which came with Android 10.
      edit("android/variables.gradle", /minSdkVersion = \d+/, "minSdkVersion = 29");
      edit("android/app/build.gradle", /versionName ".*"/, `versionName "${tau.version}"`);
      // A backup would hold drafts, and tokens that no other device can decrypt.
      edit("android/app/src/main/AndroidManifest.xml", /allowBackup="\w+"/, 'allowBackup="false"');
      const resources = join(FOLDER, "android/app/src/main/res");
      for (const icon of globSync(`${resources}/mipmap-*/*.png`))
        cpSync(inRoot("actors/main/public/icons/full-512.png"), icon);
      for (const picture of globSync(`${resources}/drawable*/splash.png`)) rmSync(picture);
      writeFileSync(join(resources, "drawable/splash.xml"), SPLASH);
    },
  },
  ios: {
    // The Bonjour plugin has no Swift package.
    flags: ["--packagemanager", "CocoaPods"],
    adjust() {
      const project = "ios/App/App.xcodeproj/project.pbxproj";
      // The page needs Safari 18.4.
      edit(project, /IPHONEOS_DEPLOYMENT_TARGET = [\d.]+/g, "IPHONEOS_DEPLOYMENT_TARGET = 18.4");
      edit(project, /MARKETING_VERSION = [^;]+/g, `MARKETING_VERSION = ${tau.version}`);
      const place = /<!-- Tau -->[^]*<!-- End of Tau -->|<key>UILaunchStoryboardName<\/key>\s*<string>\w+<\/string>/;
      edit("ios/App/App/Info.plist", place, PLIST_ENTRIES);
      for (const icon of globSync(`${FOLDER}/ios/App/App/Assets.xcassets/AppIcon.appiconset/*.png`))
        cpSync(inRoot("actors/main/mobile/icon.png"), icon);
    },
  },
};

function run(command: string, ...args: string[]): void {
  // With `CI` set, Capacitor's CLI asks nothing and sends no usage data.
  const { status } = spawnSync(command, args, {
    cwd: FOLDER,
    stdio: ["ignore", 2, 2],
    env: { ...process.env, CI: "1" },
  });
  if (status !== 0) throw new Error(`${[command, ...args].join(" ")} failed.`);
}

/** The native half of each plugin must have the version whose script is in the page. */
function dependencies(): Record<string, string> {
  const { packages } = JSON.parse(readFileSync(inRoot("package-lock.json"), "utf8")) as {
    packages: Record<string, { version: string }>;
  };
  const plugins = Object.keys(tau.devDependencies).filter((name) => name.includes("capacitor"));
  const locked = [...plugins, "@capacitor/android", "@capacitor/ios"].map((name): [string, string] => {
    const version = packages[`node_modules/${name}`]?.version;
    if (version === undefined) throw new Error(`package-lock.json has no ${name}.`);
    return [name, version];
  });
  return {
    ...Object.fromEntries(locked),
    "@capacitor/cli": tau.devDependencies["@capacitor/core"],
    "tau-pinned-socket": "file:pinned-socket",
  };
}

/** A project that exists is updated, so that what the user has set in it, such as a signing team, stays. */
export function generateProjects(platforms: readonly [string, Platform][]): void {
  mkdirSync(FOLDER, { recursive: true });
  // Gradle writes into a plugin's folder, so it gets a copy.
  rmSync(join(FOLDER, "pinned-socket"), { recursive: true, force: true });
  cpSync(inRoot("actors/mobile/pinned-socket"), join(FOLDER, "pinned-socket"), { recursive: true });
  writeFileSync(join(FOLDER, "package.json"), JSON.stringify({ private: true, dependencies: dependencies() }));
  writeFileSync(join(FOLDER, "capacitor.config.json"), JSON.stringify(CONFIG));
  run("npm", "install", "--legacy-peer-deps", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error");
  const cap = (...args: string[]): void => run(process.execPath, "node_modules/@capacitor/cli/bin/capacitor", ...args);
  for (const [name, platform] of platforms) {
    if (existsSync(join(FOLDER, name))) cap("sync", name);
    else cap("add", name, ...platform.flags);
    platform.adjust();
    console.log(join(FOLDER, name));
  }
}
