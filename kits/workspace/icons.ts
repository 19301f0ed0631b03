import type { Store, Workbench } from "tau/kit/view";
import type { Peer } from "../common/api.ts";
import { type Icon, KIT, workspace } from "./protocol.ts";

const SIDE = 64;

/** The icon is converted to pixels, since an SVG at a `blob:` address has Tau's origin once it is opened in a tab. */
async function addressOf({ mime, bytes }: Icon): Promise<string> {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([new Uint8Array(bytes)], { type: mime }));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const canvas = new OffscreenCanvas(SIDE, SIDE);
  const scale = SIDE / Math.max(image.naturalWidth, image.naturalHeight);
  const [width, height] = [image.naturalWidth * scale, image.naturalHeight * scale];
  canvas.getContext("2d")?.drawImage(image, (SIDE - width) / 2, (SIDE - height) / 2, width, height);
  return URL.createObjectURL(await canvas.convertToBlob());
}

export async function iconOn(peer: Peer, cwd: string): Promise<string | undefined> {
  const icon = await peer.ask(workspace, "icon", { cwd });
  return icon ? addressOf(icon) : undefined;
}

/** Fetches each listed project's icon once, and that of the project on screen again as its setting changes. */
export function followIcons(
  workbench: Workbench,
  icons: Store<ReadonlyMap<string, string>>,
  signal: AbortSignal,
): void {
  if (signal.aborted) return;
  const { peer, list, project, config } = workbench;
  const asked = new Map<string, unknown>();
  const want = (cwd: string, chosen?: unknown): void => {
    if (asked.has(cwd) && asked.get(cwd) === chosen) return;
    asked.set(cwd, chosen);
    const show = (address?: string): void => {
      if (signal.aborted || asked.get(cwd) !== chosen || address === icons.current.get(cwd)) return;
      const next = new Map(icons.current);
      URL.revokeObjectURL(next.get(cwd) ?? "");
      if (address) next.set(cwd, address);
      else next.delete(cwd);
      icons.set(next);
    };
    iconOn(peer, cwd).then(show, () => show());
  };
  const wantListed = (): void => {
    const rows = list.current.status === "ready" ? list.current.state.rows : [];
    for (const { cwd, project: path = cwd } of rows) if (!asked.has(path)) want(path);
  };
  let leaveProject: (() => void) | undefined;
  const enterProject = (): void => {
    leaveProject?.();
    const cwd = project.current;
    if (cwd === undefined) return;
    const settings = config.of(cwd);
    const wantChosen = (): void => want(cwd, settings.get("kitSettings")?.[`${KIT}/icon`]);
    leaveProject = settings.subscribe(wantChosen);
    wantChosen();
  };
  const stops = [list.subscribe(wantListed), project.subscribe(enterProject), () => leaveProject?.()];
  enterProject();
  wantListed();
  signal.addEventListener("abort", () => {
    for (const stop of stops) stop();
    for (const address of icons.current.values()) URL.revokeObjectURL(address);
    icons.set(new Map());
  });
}
