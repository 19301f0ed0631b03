type Environment = Readonly<Record<string, string | undefined>>;

const LAUNCHER_OWN = /^(ELECTRON_RUN_AS_NODE|CHROME_DESKTOP|APPIMAGE|APPDIR|ARGV0|OWD)$/;
const SEARCH_PATHS = new Set(["PATH", "LD_LIBRARY_PATH", "XDG_DATA_DIRS", "GSETTINGS_SCHEMA_DIR"]);

/** Removes the variables that Electron and an AppImage add, which would break programs such as `code` in shells. */
export function withoutLauncher(env: Environment): Environment {
  const { APPIMAGE } = env;
  // The window and the host have separate mounts with a common prefix.
  const mounts = APPIMAGE && env.APPDIR?.replace(/(\/\.mount_[^/]*)\w{6}$/, "$1");
  const kept = Object.entries(env).flatMap(([name, value = ""]): [string, string][] => {
    if (LAUNCHER_OWN.test(name)) return [];
    if (!mounts || !SEARCH_PATHS.has(name)) return [[name, value]];
    const folders = value.split(":").filter((folder) => !folder.startsWith(mounts));
    return folders.length > 0 ? [[name, folders.join(":")]] : [];
  });
  return Object.fromEntries(kept);
}
