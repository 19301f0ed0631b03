import { type LucideIcon, MessagesSquare, Settings2 } from "lucide-react";
import type { ReactNode } from "react";
import { useStore } from "../hooks.ts";
import { useWaitingCount } from "../shell/waiting-count.ts";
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
    <button type="button" aria-current={current ? "page" : undefined} onClick={open}>
      <span className="phone-nav-icon">
        {Icon && <Icon />}
        {count > 0 && (
          <span className="phone-nav-count" aria-hidden>
            {count}
          </span>
        )}
      </span>
      {title}
      {count > 0 && <span className="for-readers">, {count} waiting for you</span>}
    </button>
  );
}

/** The last row of a phone's main pages: the list, the pages that kits put there, and Settings. */
export function PhoneNav(): ReactNode {
  const workbench = useWorkbench();
  const pages = useStore(mainPages);
  const settings = useStore(workbench.settingsRoute);
  const isHome = useStore(workbench.sidebarOpen);
  const waiting = useWaitingCount();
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
