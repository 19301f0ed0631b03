/** Whether a URL's `hostname` names this computer, judged without a DNS look-up. */
export function isLoopbackName(hostname: string): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
