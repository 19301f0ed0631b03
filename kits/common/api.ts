// What many bundled kits share and none of them owns. This folder is not a kit, and it too uses only the public API.
import type { ComponentProps } from "react";
import type { ThreadView, threads } from "tau/kit";
import type { services } from "tau/kit/host";
import type { kitState, Menu, paletteSources, Region, stageBar, Workbench } from "tau/kit/view";
import type * as z from "zod/mini";

export { isLoopbackName } from "./loopback.ts";

/** The path of an actor, with its protocol. */
export interface Address<Protocol> {
  readonly path: string;
  readonly protocol: Protocol;
}

export type ThreadInfo = ThreadView["info"];
export type ThreadRow = z.infer<typeof threads.protocol.feed.state>["rows"][number];
export type KitStatus = NonNullable<z.infer<(typeof services.protocol.messages)["set-status"]["payload"]>["status"]>;

export type ComposerState = Workbench["composers"]["onScreen"];
export type KitLife = Parameters<Parameters<typeof kitState>[0]>[1];
export type MenuEntry = ReturnType<ComponentProps<typeof Menu>["entries"]>[number];
export type PaletteRow = Awaited<ReturnType<Parameters<typeof paletteSources.of>[0]["rows"]>>[number];
export type RegionView<Props extends object = object> = Parameters<
  Parameters<typeof Region<Props>>[0]["slot"]["of"]
>[0];
export type StageOwner = ComponentProps<Parameters<typeof stageBar.of>[0]["View"]>;
