const binding = (button: string, event: string, ...actions: string[]): string =>
  `<mousebind button="${button}" action="${event}">${actions.map((name) => `<action name="${name}"/>`).join("")}</mousebind>`;
const context = (name: string, ...bindings: string[]): string =>
  `<context name="${name}">${bindings.join("")}</context>`;

/** Windows can be focused, moved, resized and closed. The usual menu is left out, since it starts programs unasked. */
export const OPENBOX_CONFIG = `<openbox_config xmlns="http://openbox.org/3.4/rc">
<theme><titleLayout>LMC</titleLayout></theme>
<desktops><number>1</number></desktops>
<keyboard><keybind key="A-F4"><action name="Close"/></keybind></keyboard>
<mouse>${[
  context("Client", ...["Left", "Middle", "Right"].map((button) => binding(button, "Press", "Focus", "Raise"))),
  context(
    "Titlebar",
    binding("Left", "Press", "Focus", "Raise"),
    binding("Left", "Drag", "Move"),
    binding("Left", "DoubleClick", "ToggleMaximize"),
  ),
  context("Top Bottom Left Right TLCorner TRCorner BLCorner BRCorner", binding("Left", "Drag", "Resize")),
  context("Maximize", binding("Left", "Click", "ToggleMaximize")),
  context("Close", binding("Left", "Click", "Close")),
].join("")}</mouse>
</openbox_config>`;
