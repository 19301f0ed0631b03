import { CircleAlert, Info, type LucideIcon, TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { messageOf } from "../../machines/protocol/refusal.ts";

export const LEVEL_ICONS = { info: Info, warning: TriangleAlert, error: CircleAlert };
export type Level = keyof typeof LEVEL_ICONS;

/** Shows that something is in progress. */
export function Spinner({ size = "small" }: { size?: "small" | "large" }): ReactNode {
  return <span className="spinner" data-size={size} aria-hidden />;
}

/** A placeholder for lines that are loading. It fades in late, so a quick load shows nothing. */
export function Skeleton({ label, lines = 4 }: { label: string; lines?: number }): ReactNode {
  return (
    <output className="skeleton" aria-label={label}>
      {Array.from({ length: lines }, (_, line) => (
        <span key={line} />
      ))}
    </output>
  );
}

/** What a view shows when it has nothing to list. */
export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <p className="empty-title">{title}</p>
      {children}
    </div>
  );
}

interface CalloutProps {
  level: Level;
  icon?: LucideIcon;
  title: string;
  /** A paragraph, with what it puts between backticks shown as code. */
  text?: string;
  children?: ReactNode;
  actions?: ReactNode;
}

/** Says what is wrong, and offers what to do next. */
export function Callout({
  level,
  icon: Icon = LEVEL_ICONS[level],
  title,
  text,
  children,
  actions,
}: CalloutProps): ReactNode {
  return (
    <div className="callout" data-level={level}>
      <Icon />
      <div className="callout-text">
        <p className="callout-title">{title}</p>
        {text !== undefined && (
          <p>
            <CodeSpans text={text} />
          </p>
        )}
        {children}
      </div>
      {actions && <div className="callout-actions">{actions}</div>}
    </div>
  );
}

/** An error boundary, which keeps a component that throws from breaking the page. */
export class Boundary extends Component<{ name: string; children: ReactNode }, { failure?: string }> {
  override state: { failure?: string } = {};

  static getDerivedStateFromError(error: unknown): { failure: string } {
    return { failure: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.failure === undefined) return this.props.children;
    return (
      <Callout level="error" title={`${this.props.name} could not be shown`}>
        <p>{this.state.failure} Reload the page to try again.</p>
      </Callout>
    );
  }
}

/** Shows a message from the host, with the text between backticks as code. */
export function CodeSpans({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}
