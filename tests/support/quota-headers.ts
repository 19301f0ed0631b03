/** The headers in which each provider tells the use of a five-hour limit, from 0 to 1, and its reset time in seconds. */
export function quotaHeaders(used: number, resetsAt: number): Record<string, string | number> {
  return {
    "x-codex-primary-used-percent": used * 100,
    "x-codex-primary-window-minutes": 300,
    "x-codex-primary-reset-at": resetsAt,
    "x-codex-secondary-used-percent": 20,
    "x-codex-secondary-window-minutes": 10_080,
    "x-codex-secondary-reset-at": resetsAt + 300_000,
    "anthropic-ratelimit-unified-status": "allowed",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": resetsAt,
    "anthropic-ratelimit-unified-5h-utilization": used,
    "anthropic-ratelimit-unified-5h-reset": resetsAt,
    "anthropic-ratelimit-unified-7d-utilization": 0.2,
    "anthropic-ratelimit-unified-7d-reset": resetsAt + 300_000,
  };
}
