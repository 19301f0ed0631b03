import type { ReactNode } from "react";
import { format, RuntimeMark } from "tau/kit/view";
import { SettingsSection } from "tau/kit/widgets";
import { levelOf, percentUsed } from "./limits.ts";
import type { Account, Limit } from "./protocol.ts";
import { useAccounts } from "./state.ts";

function Meter({ limit }: { limit: Limit }): ReactNode {
  const percent = percentUsed(limit);
  return (
    <div className="quota-limit" data-level={levelOf(limit)}>
      <span className="cut">{limit.label}</span>
      <span className="quota-bar" role="meter" aria-label={limit.label} aria-valuenow={percent}>
        <span style={{ width: `${percent}%` }} />
      </span>
      <span className="quota-used">{percent}% used</span>
      <span className="quiet">{limit.resetsAt !== undefined && `Resets ${format.moment(limit.resetsAt)}`}</span>
    </div>
  );
}

function Meters({ account: { label, limits } }: { account: Account }): ReactNode {
  return (
    <div className="quota-meters" role="group" aria-label={`Limits of ${label}`}>
      {limits.map((limit) => (
        <Meter key={limit.id} limit={limit} />
      ))}
    </div>
  );
}

export function RuntimeMeters({ runtime: { id: runtime } }: { runtime: { id: string } }): ReactNode {
  const account = useAccounts().find((candidate) => candidate.runtime === runtime);
  return (
    account && (
      <div className="quota-in-picker caption">
        <Meters account={account} />
      </div>
    )
  );
}

export function AllMeters(): ReactNode {
  const accounts = useAccounts();
  if (accounts.length === 0) return null;
  return (
    <SettingsSection title="Limits">
      {accounts.map((account) => (
        <div key={account.runtime} className="quota-account">
          <p className="hstack">
            <RuntimeMark runtime={account.runtime} />
            <span className="cut grow">{account.label}</span>
            <span className="caption">
              As of {format.moment(Math.max(...account.limits.map(({ reportedAt }) => reportedAt)))}
            </span>
          </p>
          <Meters account={account} />
        </div>
      ))}
    </SettingsSection>
  );
}
