import { type LucideIcon, MessagesSquare, Settings2 } from "lucide-react";
import type { ReactNode } from "react";
import { useStore, useWatched } from "../hooks.ts";
import { useWorkbench } from "../workbench.ts";
import { mainPages } from "./main-pages.ts";
import { isMainPage } from "./phone-path.ts";

interface TabProps {
  title: string;
  icon?: LucideIcon;
  current: boolean;
  count?: number;
  open: () => void;
}

function Tab({ title, icon: Icon, current, count = 0, open }: TabProps): ReactNode {
  return (
    <button
      type="button"
      aria-label={count > 0 ? `${title}, ${count} waiting for you` : undefined}
      aria-current={current ? "page" : undefined}
      onClick={open}
    >
      <span className="phone-nav-icon">
        {Icon && <Icon />}
        {count > 0 && <span className="phone-nav-count">{count}</span>}
      </span>
      {title}
    </button>
  );
}

/** The last row of a phone's main pages: the list, the pages that kits put there, and Settings. */
export function PhoneNav(): ReactNode {
  const workbench = useWorkbench();
  const pages = useStore(mainPages);
  const settings = useStore(workbench.settingsRoute);
  const isHome = useStore(workbench.sidebarOpen);
  const waiting = useWatched(workbench.list, ({ rows }) => rows.filter(({ status }) => status === "waiting").length);
  if (!isHome || (settings?.page !== undefined && !isMainPage(workbench, settings))) return null;
  return (
    <nav className="phone-nav" aria-label="Main pages">
      <Tab
        title="Threads"
        icon={MessagesSquare}
        current={!settings}
        count={waiting}
        open={() => workbench.navigation.closeSettings()}
      />
      {pages.map(({ id, title, icon }) => (
        <Tab
          key={id}
          title={title}
          icon={icon}
          current={settings?.page === id}
          open={() => workbench.navigation.openSettings(id)}
        />
      ))}
      <Tab
        title="Settings"
        icon={Settings2}
        current={settings !== undefined && settings.page === undefined}
        open={() => workbench.navigation.openSettings()}
      />
    </nav>
  );
}
