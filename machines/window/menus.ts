// The window's menus, as data. Electron's types check them where they are built.

export type MenuAction =
  | { readonly command: string }
  | { readonly zoom: "in" | "out" | "reset" }
  | { readonly copy: string }
  | { readonly respell: string }
  | "reload"
  | "quit";

type Role =
  | ("undo" | "redo" | "cut" | "copy" | "paste" | "selectAll")
  | ("services" | "hide" | "hideOthers" | "unhide" | "close" | "windowMenu" | "help")
  | ("togglefullscreen" | "toggleDevTools");

export interface MenuItem {
  readonly type?: "separator";
  readonly label?: string;
  readonly role?: Role;
  readonly accelerator?: string;
  readonly registerAccelerator?: boolean;
  readonly enabled?: boolean;
  readonly visible?: boolean;
  readonly action?: MenuAction;
  readonly submenu?: readonly MenuItem[];
}

const LINE: MenuItem = { type: "separator" };
const command = (label: string, id: string): MenuItem => ({ label, action: { command: id } });
const roles = (...names: Role[]): MenuItem[] => names.map((role) => ({ role }));

interface KeyPress {
  readonly key: string;
  readonly meta: boolean;
  readonly control: boolean;
  readonly shift: boolean;
  readonly alt: boolean;
}

/** Ctrl+Q belongs to whatever runs in a terminal. */
export function isQuitChord({ key, meta, control, shift, alt }: KeyPress, mac: boolean): boolean {
  return key.toLowerCase() === "q" && !alt && meta === mac && control !== mac && shift !== mac;
}

/** The page's own commands show no chord here, because the user can change those. */
export function appMenu(mac: boolean): MenuItem[] {
  const about = command("About Tau", "window.about");
  const updates = command("Check for Updates…", "window.checkUpdates");
  const settings = command("Settings…", "window.settings");
  const quit: MenuItem = { label: "Quit Tau", accelerator: mac ? "Cmd+Q" : "Ctrl+Shift+Q", action: "quit" };
  const onMac = (...items: MenuItem[]): MenuItem[] => (mac ? items : []);
  const elsewhere = (...items: MenuItem[]): MenuItem[] => (mac ? [] : items);
  const hiding = [...roles("services"), LINE, ...roles("hide", "hideOthers", "unhide")];
  return [
    ...onMac({ label: "Tau", submenu: [about, updates, LINE, settings, LINE, ...hiding, LINE, quit] }),
    {
      label: "File",
      submenu: [
        command("New Thread", "thread.new"),
        command("Open Folder…", "window.openFolder"),
        ...elsewhere(LINE, settings),
        LINE,
        { role: "close", label: "Close Window", accelerator: "CmdOrCtrl+Shift+W" },
        ...elsewhere(quit),
      ],
    },
    {
      label: "Edit",
      submenu: [
        ...roles("undo", "redo"),
        LINE,
        ...roles("cut", "copy", "paste"),
        // The page cannot tell a paste by Electron's role from any other. Except on a Mac, Chromium handles the chord.
        {
          ...command("Paste as Text", "window.pasteText"),
          accelerator: "CmdOrCtrl+Shift+V",
          registerAccelerator: false,
        },
        ...roles("selectAll"),
      ],
    },
    {
      label: "View",
      submenu: [
        command("Command Palette", "palette.open"),
        command("Show or Hide the Sidebar", "sidebar.toggle"),
        LINE,
        // These are not Electron's roles, because those zoom whatever has the focus.
        { label: "Zoom In", accelerator: "CmdOrCtrl+=", action: { zoom: "in" } },
        { label: "Zoom In", accelerator: "CmdOrCtrl+Plus", action: { zoom: "in" }, visible: false },
        { label: "Zoom Out", accelerator: "CmdOrCtrl+-", action: { zoom: "out" } },
        { label: "Actual Size", accelerator: "CmdOrCtrl+0", action: { zoom: "reset" } },
        LINE,
        { label: "Reload Page", action: "reload" },
        ...roles("togglefullscreen", "toggleDevTools"),
      ],
    },
    ...onMac({ role: "windowMenu" }),
    {
      role: "help",
      label: "Help",
      submenu: [command("Release Notes", "window.releaseNotes"), ...elsewhere(updates, about)],
    },
  ];
}

export interface ClickedOn {
  readonly isEditable: boolean;
  readonly selectionText: string;
  readonly linkURL: string;
  readonly dictionarySuggestions: readonly string[];
}

/** For a right click where the page has no menu of its own. Electron offers none. */
export function textMenu({ isEditable, selectionText, linkURL, dictionarySuggestions }: ClickedOn): MenuItem[] {
  const enabled = selectionText !== "";
  const editing: MenuItem[] = [{ role: "cut", enabled }, { role: "copy", enabled }, ...roles("paste", "selectAll")];
  const groups: MenuItem[][] = [
    dictionarySuggestions.map((word) => ({ label: word, action: { respell: word } })),
    linkURL ? [{ label: "Copy Link", action: { copy: linkURL } }] : [],
    isEditable ? editing : enabled ? roles("copy") : [],
  ];
  return groups.filter((group) => group.length > 0).flatMap((group, index) => (index > 0 ? [LINE, ...group] : group));
}
