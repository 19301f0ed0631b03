// What every page of Settings is built from.
import { RotateCcw } from "lucide-react";
import { createContext, type ReactNode, use, useEffect, useRef } from "react";
import type { Access } from "../../machines/protocol/actor.ts";
import { ownerOf, resolveSetting, type SettingName, valueIn } from "../../machines/protocol/settings.ts";
import { useLock } from "../access.ts";
import { folderName } from "../format.ts";
import { useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { attempt } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import "./settings.css";

/** The project whose level is being edited; `undefined` for the host's. */
export const SettingsScope = createContext<string | undefined>(undefined);

/** The access that the controls on the page need, unless a row overrides it. */
export const RowAccessContext = createContext<Access>("write");

export interface Setting<Value = unknown> {
  readonly value: Value | undefined;
  /** A few words on where the value comes from. It is empty for a default or inherited value. */
  readonly origin: string;
  /** It cannot be edited at this level, or not now. */
  readonly locked: boolean;
  readonly set: (value: Value | undefined) => void;
  /** Present while this level sets it. */
  readonly reset?: () => void;
  /** Present while a project inherits the value. */
  readonly override?: () => void;
}

/** Reads and writes a setting at the level that is chosen at the top of Settings. */
export function useSetting<Value>(key: string, entry?: string): Setting<Value> {
  const { config, navigation } = useWorkbench();
  const project = use(SettingsScope);
  const view = config.of(project);
  const levels = useStore(view);
  const onScreen = navigation.projectOnScreen;
  const levelsOnScreen = useStore(config.of(onScreen));
  const name: SettingName = { key, entry };
  const level = project === undefined ? "host" : "project";
  const set = (value: unknown): void => attempt(() => view.write(level, name, value));
  const lock = useLock();
  if (!levels) return { value: undefined, origin: "", locked: true, set };

  const { value, origin } = resolveSetting(levels, name);
  const file = levels.files.find((found) => found.level === level && found.owner === ownerOf(key));
  const own = file && valueIn(file.values, name);
  const hostOnly = level === "project" && (levels.reach[key] === "host" || !file);
  const isOverridden = level === "host" && levelsOnScreen && resolveSetting(levelsOnScreen, name).origin === "project";
  const note = hostOnly
    ? "Same for all projects"
    : own !== undefined && origin !== level
      ? "Applies once you trust the project"
      : isOverridden
        ? `Overridden in ${folderName(onScreen ?? "")}`
        : own === undefined
          ? ""
          : { host: "Modified", project: "This project" }[level];
  const locked = hostOnly || file?.broken === true || lock !== undefined;
  return {
    value: (origin === level ? value : (own ?? value)) as Value,
    origin: note,
    locked,
    set,
    reset: own === undefined || locked ? undefined : () => set(undefined),
    override: level === "project" && own === undefined && value !== undefined && !locked ? () => set(value) : undefined,
  };
}

/** A titled group of rows on a settings page. */
export function SettingsSection({
  title,
  about,
  children,
}: {
  title: string;
  about?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="settings-section">
      <h3>{title}</h3>
      {about && <p className="quiet">{about}</p>}
      {children}
    </section>
  );
}

interface SettingRowProps {
  /** The id by which the search refers to it. */
  id: string;
  label: string;
  about?: ReactNode;
  icon?: ReactNode;
  /** On a device with less access, its controls are disabled. `write`, unless the page is `forReaders`. */
  needs?: Access;
  setting?: Pick<Setting, "origin" | "reset" | "override">;
  children?: ReactNode;
}

/** One row of a settings page: a label, a description and a control. */
export function SettingRow({ id, label, about, icon, needs, setting, children }: SettingRowProps): ReactNode {
  const usual = use(RowAccessContext);
  const lock = useLock(needs ?? usual);
  const found = useStore(useWorkbench().settingsRoute, (route) => (route?.row === id ? route : undefined));
  const controls = useRef<HTMLDivElement>(null);
  const focusControl = (): void =>
    controls.current?.querySelector<HTMLElement>(":enabled")?.focus({ preventScroll: true });
  useEffect(() => {
    if (!found) return;
    controls.current?.scrollIntoView({ block: "center" });
    focusControl();
  }, [found]);
  // The button disappears once it has acted, so the focus moves on to the control.
  const thenFocus = (act: () => void) => () => {
    act();
    focusControl();
  };
  const { origin, reset, override } = setting ?? {};
  return (
    <div className="setting-row hstack" role="group" aria-label={label} data-found={found ? true : undefined}>
      {icon}
      <div className="setting-text">
        <div className="setting-name hstack">
          <span>{label}</span>
          {origin && (
            <span className="setting-origin" data-set={reset ? true : undefined}>
              {origin}
            </span>
          )}
          {reset && (
            <Button look="ghost" icon={RotateCcw} onClick={thenFocus(reset)}>
              Reset
            </Button>
          )}
          {override && (
            <Button look="ghost" onClick={thenFocus(override)}>
              Override
            </Button>
          )}
        </div>
        {about && <p className="quiet">{about}</p>}
      </div>
      <div ref={controls} className="setting-control hstack" data-tooltip={lock}>
        {lock ? (
          <fieldset className="setting-control hstack" role="none" disabled>
            {children}
          </fieldset>
        ) : (
          children
        )}
      </div>
    </div>
  );
}
