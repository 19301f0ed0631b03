import type { ReactNode } from "react";
import { format } from "tau/kit/view";
import { formatSpent } from "./spent.ts";
import { type Measure, sizeOf, type Total } from "./totals.ts";

export interface Share extends Total {
  readonly key: string;
  readonly label: string;
  readonly about?: string;
}

interface ChartProps {
  shares: readonly Share[];
  measure: Measure;
}

const largest = ({ shares, measure }: ChartProps): number => Math.max(...shares.map((share) => sizeOf(share, measure)));

/** One bar, in either direction. What a subscription covered is its paler part. */
function Bar({ share, measure, most }: { share: Share; measure: Measure; most: number }): ReactNode {
  const part = (value: number, kind: string): ReactNode =>
    value > 0 && <span data-kind={kind} style={{ flexBasis: `${(100 * value) / most}%` }} />;
  return (
    <span className="usage-bar">
      {part(share[measure], "paid")}
      {measure === "cost" && part(share.covered, "plan")}
    </span>
  );
}

export function DayChart({ shares, measure }: ChartProps): ReactNode {
  const most = largest({ shares, measure });
  const top = measure === "cost" ? (most > 0 ? format.cost(most) : "Unknown") : `${format.count(most)} tokens`;
  const peak = shares.find((share) => sizeOf(share, measure) === most);
  const describe = ({ label, cost, covered, tokens }: Share): string =>
    `${label}: ${formatSpent({ cost, covered, tokens })}${covered > 0 ? `, ${format.cost(covered)} on plan` : ""}, ${format.count(tokens)} tokens`;
  return (
    <div className="usage-days caption" role="img" aria-label={`By day. The most was ${top}, on ${peak?.label}.`}>
      <span>{top}</span>
      <div className="usage-columns">
        {shares.map((share) => (
          <span key={share.key} data-tooltip={describe(share)}>
            <Bar share={share} measure={measure} most={most} />
          </span>
        ))}
      </div>
      <div className="usage-axis">
        <span>{shares[0]?.label}</span>
        <span>Today</span>
      </div>
    </div>
  );
}

export function Breakdown({ of, shares, measure }: ChartProps & { of: string }): ReactNode {
  const most = largest({ shares, measure });
  const hasPlan = shares.some(({ covered }) => covered > 0);
  return (
    <table className="usage-table" aria-label={`By ${of.toLowerCase()}`}>
      <thead>
        <tr>
          <th scope="col">{of}</th>
          <th scope="col">Cost</th>
          {hasPlan && <th scope="col">On plan</th>}
          <th scope="col">Tokens</th>
        </tr>
      </thead>
      <tbody>
        {shares.map((share) => (
          <tr key={share.key}>
            <th scope="row">
              <div className="cut" data-tooltip={share.about}>
                {share.label}
              </div>
              <Bar share={share} measure={measure} most={most} />
            </th>
            <td>{formatSpent(share)}</td>
            {hasPlan && <td>{format.cost(share.covered)}</td>}
            <td>{format.count(share.tokens)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
