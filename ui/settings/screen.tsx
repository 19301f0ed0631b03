import { ArrowLeft, ChevronDown, ChevronRight, Eye, SearchX } from "lucide-react";
import { type ReactNode, use, useCallback, useEffect, useLayoutEffect, useRef } from "react";
import { logInPage } from "../../machines/client/device/page-log.ts";
import { useLock } from "../access.ts";
import { folderName } from "../format.ts";
import { useLoaded, useSlot, useStore } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Boundary, Callout, Empty } from "../primitives/feedback.tsx";
import { useFocusReturn } from "../primitives/focus-return.ts";
import { Menu, type MenuEntry } from "../primitives/menu.tsx";
import { Needs } from "../primitives/needs.tsx";
import { isTouchScreen } from "../primitives/touch.ts";
import { RemoteHostName } from "../remote-hosts/contributions.ts";
import { knownProjects } from "../threads/projects.ts";
import { useWorkbench } from "../workbench.ts";
import { SettingsColumn } from "./column.tsx";
import { ConfigProblems } from "./config-problems.tsx";
import { RowAccessContext, SettingsScope } from "./layout.tsx";
import "./settings.css";
import { listedUnder, shownOn } from "./outline.ts";
import { ProjectTrust } from "./pages/trust-row.tsx";
import { type SettingsPage, settingsPages } from "./slots.ts";

function ScopeMenu({ project, choose }: { project?: string; choose: (project?: string) => void }): ReactNode {
  const workbench = useWorkbench();
  const paths =
    useLoaded(useCallback(() => knownProjects(workbench), [workbench])).value?.map(({ path }) => path) ?? [];
  const nameOf = (path: string): string =>
    paths.some((other) => other !== path && folderName(other) === folderName(path)) ? path : folderName(path);
  const entries = (): MenuEntry[] => [
    { label: "All projects", checked: project === undefined, run: () => choose() },
    ...(paths.length > 0 ? ["separator" as const] : []),
    ...paths.map((path) => ({ label: nameOf(path), checked: path === project, run: () => choose(path) })),
  ];
  const name = project === undefined ? "All projects" : folderName(project);
  return (
    <Menu entries={entries}>
      <Button
        look="pill"
        aria-label={`Settings for: ${name}`}
        data-tooltip="Change settings for all projects, or for one"
      >
        <span className="cut">{name}</span>
        <ChevronDown />
      </Button>
    </Menu>
  );
}

const hasProjectLevel = ({ scope = "host" }: SettingsPage): boolean => scope !== "host";
const isAbove = ({ order = 0 }: SettingsPage): boolean => order < 0;

/** The sections of one page. Those that this device may not see are left out. */
function PagePart({ page, part, scrollsTo }: { page: SettingsPage; part?: string; scrollsTo: boolean }): ReactNode {
  const element = useRef<HTMLDivElement>(null);
  const lock = useLock(page.needs ?? "read");
  const project = use(SettingsScope);
  const isShared = project !== undefined && !hasProjectLevel(page);
  useEffect(() => {
    const parts = element.current?.parentElement;
    if (!scrollsTo || !parts) return undefined;
    // The parts above it may still be loading, so it is kept in view until the user takes over.
    const observer = new ResizeObserver(() => element.current?.scrollIntoView());
    observer.observe(parts);
    const ending = new AbortController();
    ending.signal.addEventListener("abort", () => observer.disconnect());
    for (const type of ["pointerdown", "wheel", "keydown"])
      addEventListener(type, () => ending.abort(), { signal: ending.signal, capture: true, passive: true });
    return () => ending.abort();
  }, [scrollsTo]);
  if (lock) return null;
  return (
    <div ref={element} className="settings-part stack">
      {isShared && <span className="settings-shared caption">Same for all projects</span>}
      <Boundary name={page.title}>
        <RowAccessContext value={page.forReaders ? "read" : "write"}>
          <SettingsScope value={isShared ? undefined : project}>
            {page.trustRow === "first" && <ProjectTrust />}
            <page.View part={part} />
            {page.trustRow === "last" && <ProjectTrust />}
          </SettingsScope>
        </RowAccessContext>
      </Boundary>
    </div>
  );
}

/** The row that opens a page that is not in the list. */
function PageLink({ page: { id, title, summary, icon: Icon, needs = "read" } }: { page: SettingsPage }): ReactNode {
  const { navigation } = useWorkbench();
  if (useLock(needs)) return null;
  return (
    <button type="button" className="settings-link hstack" onClick={() => navigation.openSettings(id)}>
      <Icon />
      <span className="option-lines grow">
        <strong>{title}</strong>
        <span className="caption">{summary}</span>
      </span>
      <ChevronRight />
    </button>
  );
}

/** Covers the window. The workbench stays mounted underneath, inert. */
export default function SettingsScreen(): ReactNode {
  const { settingsRoute, form, sidebarOpen, navigation, whereabouts } = useWorkbench();
  const route = useStore(settingsRoute);
  const pages = useSlot(settingsPages);
  const lock = useLock();
  const isPhone = useStore(form) === "phone";
  const isHome = useStore(sidebarOpen) && isPhone;
  const field = useRef<HTMLInputElement>(null);
  const [id = "general", part] = route?.page?.split("/") ?? [];
  const asked = pages.find((found) => found.id === id);
  const page = asked && shownOn(pages, asked);
  const listed = asked && listedUnder(pages, asked);
  const parent = listed === page ? undefined : listed;
  const isMain = isHome && page?.mainOnPhone === true;
  const choose = (project?: string): void => settingsRoute.set({ page: id, project });
  const hasLevels = page !== undefined && hasProjectLevel(page);
  const project = hasLevels ? route?.project : undefined;
  // A part, such as one agent's details, has the page to itself.
  const merged = pages.filter(
    (other) =>
      other !== page &&
      listedUnder(pages, other) === page &&
      (part === undefined || other === asked) &&
      // A page that opens on a project keeps its other parts, or nobody would find them.
      (project === undefined || hasProjectLevel(other) || page.scope === "project" || other === asked),
  );
  useFocusReturn(".settings");
  useLayoutEffect(() => {
    const focused = document.activeElement;
    if (!isTouchScreen() && !focused?.closest(".settings, [role=dialog]")) field.current?.focus();
  }, [route]);
  useEffect(() => {
    for (const { View } of pages)
      if ("preload" in View)
        (View.preload as () => Promise<void>)().catch(logInPage("A settings page could not be preloaded"));
  }, [pages]);
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const isTaken = (event.target as Element).closest(":read-write, [role=dialog], [role=menu]");
      if (event.key !== "/" || event.ctrlKey || event.metaKey || isTaken) return;
      event.preventDefault();
      field.current?.select();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);

  return (
    <div
      className="settings"
      data-on-page={route?.page === undefined ? undefined : true}
      data-main={isMain || undefined}
      tabIndex={-1}
    >
      <SettingsColumn
        current={route?.page === undefined && isPhone ? undefined : listed?.id}
        field={field}
        isMain={isHome}
      />
      <main className="settings-main">
        <header className="settings-bar hstack">
          {isPhone && !isMain && (
            <Button
              icon={ArrowLeft}
              label={parent ? `Back to ${parent.title}` : "All settings"}
              onClick={() => navigation.openSettings(parent?.id)}
            />
          )}
          {isPhone ? <h1 className="for-readers">Settings</h1> : <span className="quiet">Settings</span>}
          {parent && !isPhone && (
            <button
              type="button"
              className="settings-parent quiet"
              aria-label={`Back to ${parent.title}`}
              onClick={() => navigation.openSettings(parent.id)}
            >
              {parent.title}
            </button>
          )}
          <h2>{page?.title ?? "Not found"}</h2>
          {whereabouts.machine !== undefined && id !== "machines" && <RemoteHostName />}
          {hasLevels && <ScopeMenu project={project} choose={choose} />}
        </header>
        <div key={route?.page ?? id} className="settings-scroll">
          <div className="settings-page stack" data-page={page?.id}>
            <ConfigProblems project={project} />
            <SettingsScope value={project}>
              {page ? (
                <Needs access={page.needs ?? "read"}>
                  {lock && !page.forReaders && (
                    <Callout level="info" icon={Eye} title={lock}>
                      <p>
                        This device cannot change settings, and does not see commands, variables or extensions'
                        settings.
                      </p>
                    </Callout>
                  )}
                  {[...merged.filter(isAbove), page, ...merged.filter((other) => !isAbove(other))].map((shown) =>
                    shownOn(pages, shown) !== page ? (
                      <PageLink key={shown.id} page={shown} />
                    ) : (
                      <PagePart
                        key={shown.id}
                        page={shown}
                        part={shown === asked ? part : undefined}
                        scrollsTo={shown === asked && shown !== page && !route?.row}
                      />
                    ),
                  )}
                </Needs>
              ) : (
                <Empty icon={SearchX} title="Page not found">
                  The extension that provides this page may be turned off.
                </Empty>
              )}
            </SettingsScope>
          </div>
        </div>
      </main>
    </div>
  );
}
