// Types and view helpers that many bundled kits share and none of them owns. This folder is not a kit, and it too uses only the public API.
import { type ComponentProps, createElement, type ReactNode } from "react";
import type { threadAt, threads } from "tau/kit";
import type { services } from "tau/kit/host";
import {
  type kitState,
  type Menu,
  type paletteSources,
  type Region,
  type stageBar,
  useStore,
  useThreadWatch,
  useWatched,
  useWorkbench,
  type Workbench,
} from "tau/kit/view";
import type * as z from "zod/mini";

/** The path of an actor, with its protocol. */
export interface Address<Protocol> {
  readonly path: string;
  readonly protocol: Protocol;
}

export type Peer = Workbench["peer"];
export type ThreadView = z.infer<ReturnType<typeof threadAt>["protocol"]["feed"]["state"]>;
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

/** All kits' settings in a project, or the host's until the project's have arrived. */
export function useKitSettings(project?: string): Readonly<Record<string, unknown>> | undefined {
  const { config } = useWorkbench();
  const view = config.of(project);
  const own = useStore(view, () => view.get("kitSettings"));
  const hosts = useStore(config.host, () => config.host.get("kitSettings"));
  return own ?? hosts;
}

/** The added folder that the user has chosen for a thread's Git controls, or `undefined` for its own folder. */
export function useAddedFolder(thread: string): string | undefined {
  const chosen = useStore(useWorkbench().navigation.chosenFolders, (all) => all.get(thread));
  return useWatched(useThreadWatch(thread), ({ info }) => info.addedFolders?.find((folder) => folder === chosen));
}

/** Shows a message with the text between backticks as code. */
export function CodeSpans({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, key) => (key % 2 ? createElement("code", { key }, part) : part));
}
